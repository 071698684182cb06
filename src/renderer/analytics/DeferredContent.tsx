import { type ReactNode, useEffect, useState } from 'react'

const IDLE_TIMEOUT_MS = 250

/**
 * Defers rendering `children` until the renderer is idle, for at most `IDLE_TIMEOUT_MS`. Intended for initially
 * off-screen content.
 */
export function DeferredContent({ children }: { children: ReactNode }): ReactNode {
  const [isReady, setIsReady] = useState(false)
  useEffect(() => {
    const callbackId = requestIdleCallback(() => setIsReady(true), { timeout: IDLE_TIMEOUT_MS })
    return () => cancelIdleCallback(callbackId)
  }, [])
  return isReady && children
}
