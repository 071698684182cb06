import { useIpcQuery } from '../state/use-ipc-query.ts'

const POLL_INTERVAL_MS = 2000

/**
 * Polls `fetchData`, whose inputs are listed in `key`. Returns the latest result (null before the first and after an
 * error) and a function that refetches immediately.
 */
export function usePolling<Data>(key: string[], fetchData: () => Promise<Data>): [Data | null, () => Promise<void>] {
  const { data, error, refetch } = useIpcQuery({ key, fetchData, pollIntervalMs: POLL_INTERVAL_MS })
  return [error ? null : (data ?? null), async () => void (await refetch())]
}
