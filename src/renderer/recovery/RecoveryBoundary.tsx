import { lazy, type ReactNode, Suspense, useEffect, useState } from 'react'
import type { RecoveryState } from '../../shared/ipc/recovery.ts'
import { callMain } from '../state/ipc.ts'
import { Button, Callout, TooltipProvider } from '../ui/index.ts'

const RecoveryScreen = lazy(async () => ({ default: (await import('./RecoveryScreen.tsx')).RecoveryScreen }))

/** Requested at module load, so that the IPC round trip overlaps the first render. */
const initialStatePromise = callMain('recovery.getState')

/**
 * Shows the recovery screen instead of `children`. A running app stays mounted and inert, which preserves unsaved
 * input.
 */
export function RecoveryBoundary({ children }: { children: ReactNode }): ReactNode {
  const [state, setState] = useState<RecoveryState | null>()
  const [isDismissed, setIsDismissed] = useState(false)
  useEffect(() => {
    void initialStatePromise.then(setState)
    return window.turnout.on('recovery', (nextState) => {
      setState(nextState)
      setIsDismissed(false)
    })
  }, [])
  if (state === undefined) return null
  return (
    <>
      {(!state || state.running) && <div inert={state !== null && !isDismissed}>{children}</div>}
      {state && isDismissed && (
        <div className="fixed top-16 right-6 z-30 rounded-lg bg-raised shadow-float">
          <Callout
            tone="danger"
            title={state.title}
            action={
              <Button size="sm" onClick={() => setIsDismissed(false)}>
                Recover
              </Button>
            }
          />
        </div>
      )}
      {state && !isDismissed && (
        <TooltipProvider>
          <Suspense>
            <RecoveryScreen state={state} onDismiss={() => setIsDismissed(true)} />
          </Suspense>
        </TooltipProvider>
      )}
    </>
  )
}
