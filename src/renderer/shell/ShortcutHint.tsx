import type { ReactNode } from 'react'
import { formatAccelerator } from './accelerators.ts'

/** Shows `accelerator` at the end of a row. `aria-hidden` excludes it from the row's accessible name. */
export function ShortcutHint({ accelerator }: { accelerator: string | undefined }): ReactNode {
  if (!accelerator) return null
  return (
    <kbd aria-hidden className="ml-auto shrink-0 font-normal font-sans text-faint text-xs">
      {formatAccelerator(accelerator)}
    </kbd>
  )
}
