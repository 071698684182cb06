import type { KeyboardEvent } from 'react'

/** Matches Enter, except with Shift (inserts a newline) or during IME composition (commits the text). */
export function isSubmitKey(event: KeyboardEvent): boolean {
  return event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing
}

export function isCancelKey(event: KeyboardEvent): boolean {
  return event.key === 'Escape' && !event.nativeEvent.isComposing
}
