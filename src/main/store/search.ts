import type { MessageHit, SearchResults } from '../../shared/ipc/search.ts'
import type { Database } from './database.ts'
import { buildPhrasePattern, createSnippet, splitAtMatches } from './search-snippet.ts'
import { isUnspacedScript, parseSearchPhrases, type SearchPhrase } from './search-tokens.ts'

const BASE_TITLE_LIMIT = 8
/** The message index has no one-character prefix index, because such prefixes would match almost every row. */
const MIN_MESSAGE_PREFIX_LENGTH = 2

function buildMatchExpression(phrases: SearchPhrase[], minPrefixLength: number): string {
  return phrases
    .map((tokens) => {
      const lastToken = tokens.at(-1) ?? ''
      return `"${tokens.join(' ')}"${lastToken.length >= minPrefixLength && !isUnspacedScript(lastToken) ? '*' : ''}`
    })
    .join(' ')
}

/** Returns the titles and messages that match every term of `query`, newest first. */
export function searchConversations(database: Database, query: string, limit: number): SearchResults {
  const phrases = parseSearchPhrases(query)
  if (phrases.length === 0) return { titles: [], messages: [], hasMore: false }
  const pattern = buildPhrasePattern(phrases)
  const titles = database.all<{ conversationId: string; title: string; timestamp: number }>(
    `SELECT c.id AS conversationId, c.title, c.updated_at AS timestamp FROM title_index
     CROSS JOIN title_keys k ON k.seq = title_index.rowid CROSS JOIN conversations c ON c.id = k.conversation_id
     WHERE title_index MATCH ? AND c.deleted_at IS NULL ORDER BY c.updated_at DESC LIMIT ?`,
    buildMatchExpression(phrases, 1),
    Math.max(BASE_TITLE_LIMIT, Math.floor(limit / 4)),
  )
  // Ordering by rowid lets the scan stop at `limit`; ordering by rank would visit every match.
  const messages = database.all<Omit<MessageHit, 'snippet'> & { text: string }>(
    `SELECT c.id AS conversationId, c.title, m.id AS messageId, m.kind, m.created_at AS timestamp, m.text FROM message_index
     CROSS JOIN messages m ON m.seq = message_index.rowid CROSS JOIN conversations c ON c.id = m.conversation_id
     WHERE message_index MATCH ? AND c.deleted_at IS NULL ORDER BY message_index.rowid DESC LIMIT ?`,
    buildMatchExpression(phrases, MIN_MESSAGE_PREFIX_LENGTH),
    limit + 1,
  )
  return {
    titles: titles.map(({ title, ...hit }) => ({ ...hit, snippet: splitAtMatches(title, pattern) })),
    messages: messages.slice(0, limit).map(({ text, ...hit }) => ({ ...hit, snippet: createSnippet(text, pattern) })),
    hasMore: messages.length > limit,
  }
}
