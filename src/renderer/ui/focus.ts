/** 500 ms at 60 Hz. A virtualized row is hidden, and not focusable, until it has been measured. */
const FOCUS_TIMEOUT_FRAMES = 30

export function focusComposer(): void {
  document.querySelector<HTMLElement>('textarea[aria-label=Message]')?.focus()
}

/** Focuses the element that matches `selector`, retrying on each animation frame up to `remainingFrames` times. */
export function focusElementWhenRendered(selector: string, remainingFrames = FOCUS_TIMEOUT_FRAMES): void {
  const element = document.querySelector<HTMLElement>(selector)
  element?.focus()
  if (element !== document.activeElement && remainingFrames > 0)
    requestAnimationFrame(() => focusElementWhenRendered(selector, remainingFrames - 1))
}

export function isTextField(element: unknown): element is HTMLInputElement | HTMLTextAreaElement {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement
}

/** Whether a dialog, popover or menu is open and therefore receives keyboard input. */
export function isLayerOpen(): boolean {
  return document.querySelector('[role=dialog], [role=menu]') !== null
}
