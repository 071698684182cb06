import { useEffect } from 'react'
import type { Pins } from '../../../shared/chat/conversation.ts'
import { callMain } from '../../state/ipc.ts'

const DEBOUNCE_MS = 400

/**
 * Loads the classifier when `text` changes and, after `DEBOUNCE_MS`, preloads the model that the draft would be routed
 * to.
 */
export function useModelPreload(conversationId: string | null, text: string, { role, tier, model, route }: Pins): void {
  useEffect(() => {
    if (!/^\s*[^\s/]/.test(text)) return
    callMain('classifier.preload').catch(() => {})
    const draft = { conversation: conversationId, text, pins: { role, tier, model, route } }
    // Ignore preload errors: sending the message reports the same error.
    const timer = setTimeout(() => callMain('ollama.preload', draft).catch(() => {}), DEBOUNCE_MS)
    return () => clearTimeout(timer)
  }, [conversationId, text, role, tier, model, route])
}
