import { type ClipboardEvent, useEffect, useEffectEvent, useState } from 'react'

/** In characters. A longer paste becomes an attachment, because it would cause input lag in a text field. */
const MAX_INLINE_PASTE_LENGTH = 100_000

function getPastedFiles(clipboard: DataTransfer): File[] {
  const text = clipboard.getData('text/plain')
  if (text.length > MAX_INLINE_PASTE_LENGTH) return [new File([text], 'Pasted text.txt')]
  // Office applications copy an image of the selection along with its text. Prefer the text.
  return text && clipboard.types.includes('text/html') ? [] : [...clipboard.files]
}

export function handleFilePaste(event: ClipboardEvent, onFiles: (files: File[]) => void): void {
  const files = getPastedFiles(event.clipboardData)
  if (files.length === 0) return
  event.preventDefault()
  onFiles(files)
}

/**
 * Calls `onDrop` for files dropped on the window, unless another handler consumed the event. Returns whether files are
 * being dragged over the window.
 */
export function useFileDrop(onDrop: (files: File[]) => void): boolean {
  const [isDraggingOver, setIsDraggingOver] = useState(false)
  const handleDragEvent = useEffectEvent((event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes('Files')) return
    const isAlreadyHandled = event.defaultPrevented
    event.preventDefault()
    setIsDraggingOver(event.type === 'dragover' || (event.type === 'dragleave' && event.relatedTarget !== null))
    if (event.type === 'drop' && !isAlreadyHandled) onDrop([...event.dataTransfer.files])
  })
  useEffect(() => {
    const listenerController = new AbortController()
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      window.addEventListener(type, (event) => handleDragEvent(event), { signal: listenerController.signal })
    }
    return () => listenerController.abort()
  }, [])
  return isDraggingOver
}
