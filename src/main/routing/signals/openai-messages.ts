import { isObject } from '../../../shared/util/is-object.ts'
import type { ToolEvent } from './types.ts'

interface ChatToolCall {
  id: string
  name: string
  /** JSON-encoded arguments. */
  arguments: string
}

/** A normalized OpenAI chat message. */
export type ChatEntry =
  | { kind: 'instruction'; role: 'system' | 'developer'; text: string }
  | { kind: 'user'; text: string }
  | { kind: 'assistant'; text: string; calls: ChatToolCall[] }
  | { kind: 'result'; callId: string; text: string; isError?: boolean }

/** A routing event derived from a message history. */
type RunEvent =
  | { type: 'turn'; text: string }
  | { type: 'compacted' }
  | { type: 'step'; events: ToolEvent[] }
  /** A model call and its reply `text`. `toolNames` is empty for a final reply. */
  | { type: 'call'; text: string; toolNames: string[] }

const COMPACTION_MARKER = /session is being continued/i
/** Tags of the blocks that clients, and Turnout's own chat, insert into user messages. They are not user input. */
const REMINDER_TAGS = ['system-reminder', 'app_note']

function stripBlocks(text: string, tag: string): string {
  const [first, ...sections] = text.split(`<${tag}>`)
  const trailingTexts = sections.map((part) => part.split(`</${tag}>`).at(-1))
  return [first, ...trailingTexts].join('').trim()
}

/** Returns null if `content` holds only reminders. */
export function createUserEntry(content: string): ChatEntry | null {
  const text = REMINDER_TAGS.reduce(stripBlocks, content)
  return text || !content ? { kind: 'user', text } : null
}

function findFirstString(...values: unknown[]): string {
  return values.find((value) => typeof value === 'string') ?? ''
}

function extractText(content: unknown): string {
  if (!Array.isArray(content)) return findFirstString(content)
  const parts = content.filter(isObject).map((part) => findFirstString(part.text, part.content))
  return parts.filter(Boolean).join('\n')
}

function extractToolCalls(message: Record<string, unknown>): ChatToolCall[] {
  const entries = Array.isArray(message.tool_calls) ? message.tool_calls : [message.function_call]
  return entries.filter(isObject).flatMap((entry) => {
    const { name, arguments: args } = isObject(entry.function) ? entry.function : entry
    if (typeof name !== 'string' || name === '') return []
    return {
      id: findFirstString(entry.id),
      name,
      arguments: typeof args === 'string' ? args : JSON.stringify(args ?? {}),
    }
  })
}

/** Returns null if `message` is not an object, is an empty system or developer message, or holds only reminders. */
export function normalizeMessage(message: unknown): ChatEntry | null {
  if (!isObject(message)) return null
  const { role } = message
  const text = extractText(message.content)
  if (role === 'system' || role === 'developer') return text === '' ? null : { kind: 'instruction', role, text }
  if (role === 'assistant') return { kind: 'assistant', text, calls: extractToolCalls(message) }
  if (role !== 'tool' && role !== 'function') return createUserEntry(text)
  const flags = [message.is_error, message.isError].filter((flag) => typeof flag === 'boolean')
  const callId = findFirstString(message.tool_call_id, message.name)
  return { kind: 'result', callId, text, ...(flags.length > 0 && { isError: flags.includes(true) }) }
}

/** Matches `results` to `calls` by id, then by name, then by index, because some clients repeat or omit ids. */
function pairResultsWithCalls(calls: ChatToolCall[], results: Extract<ChatEntry, { kind: 'result' }>[]): ToolEvent[] {
  const pendingCalls = Map.groupBy(calls.toReversed(), (call) => call.id || call.name)
  return results.map(({ callId, text, isError }, index) => {
    const call = pendingCalls.get(callId)?.pop() ?? calls[index]
    return { name: call?.name ?? callId, arguments: call?.arguments ?? '{}', content: text, isError }
  })
}

/** Normalizes OpenAI chat `messages` and passes them to `iterateEntryEvents`. */
export function iterateRunEvents(messages: readonly unknown[]): Generator<RunEvent> {
  return iterateEntryEvents(messages.map(normalizeMessage))
}

/**
 * Yields the turn, step, call and compaction events of `entries`. To process a history incrementally, start at the
 * assistant message whose tool calls produced the first new results.
 */
export function* iterateEntryEvents(entries: Iterable<ChatEntry | null>): Generator<RunEvent> {
  let calls: ChatToolCall[] = []
  let results: Extract<ChatEntry, { kind: 'result' }>[] = []
  // Defer the `compacted` event until the next call, so it follows any user message after the summary.
  let compacted = false
  for (const entry of entries) {
    if (entry === null || entry.kind === 'instruction') continue
    if (entry.kind === 'result') {
      results.push(entry)
      continue
    }
    // Tool messages are text-only, so images from a tool arrive in a user message, which is not a new turn.
    if (entry.kind === 'user' && entry.text === '' && results.length > 0) continue
    if (results.length > 0) yield { type: 'step', events: pairResultsWithCalls(calls, results) }
    results = []
    if (entry.kind === 'user') yield { type: 'turn', text: entry.text }
    else {
      if (compacted) yield { type: 'compacted' }
      compacted = false
      yield { type: 'call', text: entry.text, toolNames: entry.calls.map(({ name }) => name) }
      calls = entry.calls
    }
    compacted ||= COMPACTION_MARKER.test(entry.text)
  }
  if (results.length > 0) yield { type: 'step', events: pairResultsWithCalls(calls, results) }
  if (compacted) yield { type: 'compacted' }
}
