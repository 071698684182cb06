import { callMain } from '../state/ipc.ts'
import { useIpcQuery } from '../state/use-ipc-query.ts'

/**
 * Polling is used instead of push events, because other processes also write labels and a gateway can write hundreds
 * per second.
 */
const POLL_INTERVAL_MS = 1000

/**
 * Returns the result of `fetchValue`, refetching when `key` or the database revision changes. Returns the previous
 * result during a refetch.
 */
export function useLabelQuery<Value>(key: unknown[], fetchValue: () => Promise<Value>): Value | null {
  const { data } = useIpcQuery<{ revision: string; value: Value }>({
    key,
    // `revision` is not part of `key`: continuous writes would then discard every response slower than one poll.
    fetchData: async ({ cachedData }) => {
      const revision = await callMain('labels.getRevision')
      return revision === cachedData?.revision ? cachedData : { revision, value: await fetchValue() }
    },
    pollIntervalMs: POLL_INTERVAL_MS,
    keepsPreviousData: true,
    showsErrorToast: true,
  })
  return data?.value ?? null
}
