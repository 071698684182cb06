import { z } from 'zod'
import { defineRequest } from './define-request.ts'

export const MAX_QUERY_LENGTH = 200
export const MAX_SEARCH_HITS = 600

/** A line split into segments. Segments at odd indexes match the query. */
export type SearchSnippet = string[]

interface TitleHit {
  conversationId: string
  timestamp: number
  snippet: SearchSnippet
}

export interface MessageHit extends TitleHit {
  title: string
  messageId: string
  kind: 'user' | 'assistant'
}

export interface SearchResults {
  titles: TitleHit[]
  messages: MessageHit[]
  /** Whether more than `limit` messages match. */
  hasMore: boolean
}

export const searchRequests = {
  'search.find': defineRequest(
    z.strictObject({ query: z.string().max(MAX_QUERY_LENGTH), limit: z.int().min(1).max(MAX_SEARCH_HITS) }),
  ).withResponse<SearchResults>(),
}
