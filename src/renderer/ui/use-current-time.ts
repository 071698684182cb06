import { useEffect, useState } from 'react'

const UPDATE_INTERVAL_MS = 250

/** Returns `Date.now()`, updated every `UPDATE_INTERVAL_MS` so that a seconds counter advances evenly. */
export function useCurrentTime(): number {
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), UPDATE_INTERVAL_MS)
    return () => clearInterval(timer)
  }, [])
  return now
}
