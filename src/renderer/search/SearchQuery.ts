import { useLayoutEffect } from 'react'
import type { SearchResults } from '../../shared/ipc/search.ts'
import { callMain } from '../state/ipc.ts'
import { useIpcQuery } from '../state/use-ipc-query.ts'

/** Search results with the `query` that produced them. */
export type QueryResults = SearchResults & { query: string }

export interface SearchQueryProps {
  query: string
  limit: number
  /** Called with each response that is not stale, and with null for a blank `query`. Must have a stable identity. */
  onResults: (results: QueryResults | null) => void
}

/** Runs a search and renders nothing. It is a component because a hook cannot be lazy-loaded. */
export function SearchQuery({ query, limit, onResults }: SearchQueryProps): null {
  const { data } = useIpcQuery({
    key: ['search.find', query, limit],
    fetchData: async () => (query.trim() ? { ...(await callMain('search.find', { query, limit })), query } : null),
    showsErrorToast: true,
  })
  useLayoutEffect(() => {
    if (data !== undefined) onResults(data)
  }, [data, onResults])
  return null
}
