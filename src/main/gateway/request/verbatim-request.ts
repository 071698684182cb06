import type { PassthroughRequest } from '../../endpoints/providers/openai/passthrough.ts'
import type { RouteNotes } from '../../routing/route-notes.ts'
import type { RequestBody } from './request-body.ts'

type Segment = Buffer | string
type WireMessage = { role: string; content?: unknown }

function appendText(message: WireMessage, text: string): string {
  const { content } = message
  const joined = Array.isArray(content) ? [...content, { type: 'text', text }] : `${content ?? ''}\n\n${text}`
  return JSON.stringify({ ...message, content: joined })
}

/** Applies routing notes to the client's original messages. Only a message that receives a note is re-serialized. */
function buildHistorySegments({ bytes, items }: RequestBody, { system, after }: RouteNotes): Segment[] {
  if (!system && after.length === 0) return [bytes.subarray(items[0]?.span.start, items.at(-1)?.span.end)]
  const segments: Segment[] = items.map(({ span }) => bytes.subarray(span.start, span.end))
  const parseMessageAt = (index: number): WireMessage => JSON.parse(String(segments.at(index)))
  if (system) {
    const first = parseMessageAt(0)
    if (first.role === 'system' || first.role === 'developer') segments[0] = appendText(first, system)
    else segments.unshift(JSON.stringify({ role: 'system', content: system }))
  }
  for (const note of after) {
    const last = parseMessageAt(-1)
    if (note.role === 'user' && last.role === 'user') segments[segments.length - 1] = appendText(last, note.content)
    else segments.push(JSON.stringify(note))
  }
  return segments.flatMap((segment) => [',', segment]).slice(1)
}

/**
 * Builds an OpenAI chat request from the client's original bytes. Only parsed, and therefore scanned, spans are copied.
 */
export function createVerbatimRequest(body: RequestBody, notes: RouteNotes): PassthroughRequest {
  const { bytes, fields, head } = body
  return {
    stream: head.stream,
    streamOptions: fields.get('stream_options')?.parsed.value as PassthroughRequest['streamOptions'],
    maxTokensKey: fields.get('max_completion_tokens')?.parsed.value ? 'max_completion_tokens' : 'max_tokens',
    encodeBody(changes): Buffer {
      const segments: Segment[] = [
        `${JSON.stringify(changes).slice(0, -1)},"messages":[`,
        ...buildHistorySegments(body, notes),
        ']',
      ]
      for (const [key, { span }] of fields) {
        if (!Object.hasOwn(changes, key))
          segments.push(`,${JSON.stringify(key)}:`, bytes.subarray(span.start, span.end))
      }
      return Buffer.concat(
        [...segments, '}'].map((segment) => (typeof segment === 'string' ? Buffer.from(segment) : segment)),
      )
    },
  }
}
