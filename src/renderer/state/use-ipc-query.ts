import { QueryClient, type QueryKey, useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import { showErrorToast } from './ipc.ts'

/**
 * Passed to `useQuery` instead of a provider, so that the library stays out of the startup bundle. IPC is local, so
 * requests are not retried or paused while offline, and a result is discarded as soon as no component uses it.
 */
const queryClient = new QueryClient({
  defaultOptions: { queries: { networkMode: 'always', retry: false, gcTime: 0 } },
})

interface IpcQueryOptions<Data> {
  /** Must contain every value that the result depends on. A change refetches and discards the pending response. */
  key: QueryKey
  /** `signal` aborts when `key` changes or the component unmounts. `cachedData` is the last result for `key`. */
  fetchData: (context: { signal: AbortSignal; cachedData: Data | undefined }) => Promise<Data>
  /** Delay between a response and the next request. Polling pauses while the document is hidden. */
  pollIntervalMs?: number
  /** Returns the data of the previous `key` until a request for the current `key` succeeds. */
  keepsPreviousData?: boolean
  /** Shows a toast for a failed request, and stops polling so that the toast does not repeat. */
  showsErrorToast?: boolean
}

interface IpcQueryResult<Data> {
  data: Data | undefined
  error: Error | null
  refetch: () => Promise<unknown>
}

/** Fetches data from the main process. Import this hook only from lazy-loaded modules. */
export function useIpcQuery<Data>(options: IpcQueryOptions<Data>): IpcQueryResult<Data> {
  const { key, fetchData, pollIntervalMs, keepsPreviousData, showsErrorToast } = options
  const { data, error, refetch } = useQuery(
    {
      queryKey: key,
      queryFn: async ({ signal }): Promise<Data> => {
        try {
          return await fetchData({ signal, cachedData: queryClient.getQueryData<Data>(key) })
        } catch (fetchError) {
          if (showsErrorToast && !signal.aborted) showErrorToast(fetchError)
          throw fetchError
        }
      },
      refetchInterval: ({ state }) => (showsErrorToast && state.error ? false : pollIntervalMs),
    },
    queryClient,
  )
  // The library's `keepPreviousData` placeholder is dropped after an error, which would blank the page.
  const [previousData, setPreviousData] = useState<Data>()
  if (keepsPreviousData && data !== undefined && data !== previousData) setPreviousData(data)
  return { data: data === undefined ? previousData : data, error, refetch }
}
