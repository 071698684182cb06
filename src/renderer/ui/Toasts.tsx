import { CircleExclamationPoint, X } from 'lucide-react'
import { Toast as Radix } from 'radix-ui'
import type { ReactNode } from 'react'
import { dismissToast, useToasts } from '../state/toasts.ts'
import { Button, IconButton } from './Button.tsx'

const TOAST_DURATION_MS = 8000

export function Toasts(): ReactNode {
  const toasts = useToasts()
  return (
    <Radix.Provider duration={TOAST_DURATION_MS}>
      {toasts.map(({ id, text, isError, action }) => (
        <Radix.Root
          key={id}
          onOpenChange={() => dismissToast(id)}
          className="pointer-events-auto flex animate-appear items-center gap-2 rounded-lg border bg-raised py-1.75 pr-2 pl-3 shadow-float"
        >
          {isError && <CircleExclamationPoint className="text-danger" />}
          <Radix.Description className="wrap-anywhere line-clamp-6 min-w-0 flex-1">{text}</Radix.Description>
          {action && (
            <Radix.Action asChild altText={action.label}>
              <Button size="sm" onClick={action.onClick}>
                {action.label}
              </Button>
            </Radix.Action>
          )}
          <IconButton icon={X} size="sm" label="Dismiss" onClick={() => dismissToast(id)} />
        </Radix.Root>
      ))}
      {/* Anchored over the page title, the only area that never contains a control. */}
      <Radix.Viewport className="fixed top-2.5 right-[anchor(--title_right,0px)] left-[anchor(--title_left,0px)] z-50 mx-auto flex w-fit min-w-56 max-w-[min(32rem,anchor-size(--title_width,32rem))] flex-col gap-2 outline-none [app-region:no-drag]" />
    </Radix.Provider>
  )
}
