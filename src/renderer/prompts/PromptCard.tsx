import clsx from 'clsx'
import type { LucideIcon } from 'lucide-react'
import { type ComponentProps, type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import { PROMPT_INPUT_DELAY_MS } from '../../shared/chat/prompts.ts'
import { focusComposer, isTextField } from '../ui/index.ts'

interface PromptCardProps {
  label: string
  icon: LucideIcon
  title: string
  metadata: ReactNode
  /** Whether the card takes focus if no element has it. It never takes focus from the composer. */
  canTakeFocus?: boolean
  children: ReactNode
}

/**
 * Container of a prompt. While focus is in the card but not in a text field, a digit key clicks the `PromptOption` with
 * that digit in `shortcutDigits`.
 */
export function PromptCard({ label, icon: Icon, title, metadata, canTakeFocus, children }: PromptCardProps): ReactNode {
  const cardRef = useRef<HTMLElement>(null)
  const [isInteractive, setIsInteractive] = useState(false)

  useEffect(() => {
    const timer = setTimeout(() => {
      setIsInteractive(true)
      if (document.activeElement !== document.body || getSelection()?.type === 'Range') return
      if (canTakeFocus) cardRef.current?.focus()
      else focusComposer()
    }, PROMPT_INPUT_DELAY_MS)
    return () => clearTimeout(timer)
  }, [canTakeFocus])

  const handleKeyDown = (event: KeyboardEvent): void => {
    const { key, target } = event
    if (event.repeat || event.metaKey || event.ctrlKey || event.altKey || isTextField(target) || !/^\d$/.test(key))
      return
    event.preventDefault()
    cardRef.current?.querySelector<HTMLElement>(`[aria-keyshortcuts~="${key}"]`)?.click()
  }

  return (
    <section
      ref={cardRef}
      aria-label={label}
      tabIndex={-1}
      data-handles-digits
      onKeyDown={handleKeyDown}
      className="flex max-h-[max(62vh,24rem)] min-h-0 animate-appear flex-col gap-2 rounded-xl border border-accent/45 bg-raised p-3 shadow-card outline-none"
    >
      <header className="flex shrink-0 items-start gap-2 px-1">
        <Icon className="mt-1.25 text-accent" />
        <h2
          role="status"
          dir="auto"
          className="wrap-anywhere max-h-32 min-w-0 flex-1 overflow-y-auto whitespace-pre-wrap font-medium text-base"
        >
          {title}
        </h2>
        <div className="flex h-6 shrink-0 items-center gap-3 text-faint text-xs tabular-nums">{metadata}</div>
      </header>
      {/* The wrapper is required because a fieldset neither shrinks nor scrolls its children when its height is constrained. */}
      <div className="flex min-h-0 flex-col gap-2 overflow-y-auto">
        <fieldset disabled={!isInteractive} className="contents">
          {children}
        </fieldset>
      </div>
    </section>
  )
}

export function PromptOption({
  shortcutDigits,
  children,
  ...props
}: ComponentProps<'button'> & {
  /** Only the first is displayed. */
  shortcutDigits: number[]
}): ReactNode {
  return (
    <button
      type="button"
      aria-keyshortcuts={shortcutDigits.join(' ') || undefined}
      className="group flex w-full items-start gap-2.5 rounded-md px-1.5 py-1.25 text-left -outline-offset-2 transition-opacity hover:bg-press disabled:opacity-60 aria-pressed:bg-accent/10"
      {...props}
    >
      <kbd
        aria-hidden
        className={clsx(
          'grid size-5 shrink-0 place-items-center rounded border border-edge font-sans text-soft text-xs',
          // An empty box remains only as the selection indicator of a multi-select question.
          shortcutDigits.length === 0 && props['aria-pressed'] === undefined && 'invisible',
          'group-aria-pressed:border-accent group-aria-pressed:bg-accent group-aria-pressed:text-canvas',
        )}
      >
        {shortcutDigits[0]}
      </kbd>
      <span className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap">{children}</span>
    </button>
  )
}
