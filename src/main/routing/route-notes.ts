import { readFileSync } from 'node:fs'
import { appendUserNote } from '../dispatch/prompt-cache.ts'
import { appendSystemPrompt, type ChatRequest } from '../llm/chat-types.ts'

const REDO_NOTE = readFileSync(new URL('./redo.md', import.meta.url), 'utf8').trim()

/** Text that a route adds to one outgoing request. Never persisted. */
export interface RouteNotes {
  /** Appended to the system prompt. */
  system: string | null
  /** Appended after the last message. */
  after: { role: 'user' | 'assistant'; content: string }[]
}

export function buildRedoPrompt(fixes: string): string {
  return `${REDO_NOTE}\n\n${fixes}`
}

export function applyRouteNotes(request: ChatRequest, { system, after }: RouteNotes): ChatRequest {
  let result = system ? appendSystemPrompt(request, system) : request
  for (const note of after) {
    result =
      note.role === 'user' ? appendUserNote(result, note.content) : { ...result, messages: [...result.messages, note] }
  }
  return result
}
