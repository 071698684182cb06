import { useEffect, useEffectEvent } from 'react'
import { focusComposer, isLayerOpen, isTextField } from '../../ui/index.ts'

/** Whether the key would insert text into a field. Excludes Space, which activates buttons and scrolls. */
function isTextInputKey({ key, ctrlKey, metaKey }: KeyboardEvent): boolean {
  return ctrlKey || metaKey ? key === 'v' : key === 'Process' || key === 'Dead' || /^\S$/u.test(key)
}

/**
 * Installs window-level key handling: Escape calls `onStop`, and typing or pasting outside a text field focuses the
 * composer.
 */
export function useGlobalComposerKeys(onStop: (() => void) | null): void {
  const handleKeyDown = useEffectEvent((event: KeyboardEvent): void => {
    const target = event.target as Element
    if (event.key === 'Escape' && !event.isComposing) {
      // Overlays, inputs and `data-handles-escape` elements handle Escape themselves.
      if (!event.repeat && !isLayerOpen() && !target.closest('input, [data-handles-escape]')) onStop?.()
    } else if (!isTextField(target) && isTextInputKey(event) && !isLayerOpen()) {
      if (!(/\d/.test(event.key) && target.closest('[data-handles-digits]'))) focusComposer()
    }
  })
  useEffect(() => {
    const listenerController = new AbortController()
    window.addEventListener('keydown', (event) => handleKeyDown(event), {
      capture: true,
      signal: listenerController.signal,
    })
    return () => listenerController.abort()
  }, [])
}
