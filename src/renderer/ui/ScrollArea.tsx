import clsx from 'clsx'
import type { ComponentProps, ReactNode } from 'react'

/** A scroll container for content without focusable elements. Focusable itself, to allow keyboard scrolling. */
export function ScrollArea({ className, ...props }: ComponentProps<'div'>): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard scrolling requires focus
  return <div tabIndex={0} className={clsx('overflow-auto', className)} {...props} />
}
