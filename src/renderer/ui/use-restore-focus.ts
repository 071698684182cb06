import { useState } from 'react'
import { focusComposer } from './focus.ts'

/**
 * Returns an `onCloseAutoFocus` handler that refocuses the trigger element, or the composer if it was removed. Does
 * nothing if another element has focus.
 */
export function useRestoreFocus(): (event: Event) => void {
  const [triggerElement] = useState(findTriggerElement)
  return (event) => {
    event.preventDefault()
    if (document.activeElement !== document.body) return
    if (triggerElement instanceof HTMLElement && triggerElement.isConnected && triggerElement !== document.body)
      triggerElement.focus()
    else focusComposer()
  }
}

/** A menu item unmounts when it opens a dialog, so use the menu's trigger button instead. */
function findTriggerElement(): Element | null {
  const buttonId = document.activeElement?.closest('[role=menu]')?.getAttribute('aria-labelledby')
  return buttonId ? document.getElementById(buttonId) : document.activeElement
}
