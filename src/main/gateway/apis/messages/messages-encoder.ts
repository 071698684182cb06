import type { ToolCall } from '../../../../shared/endpoints/models.ts'
import { isObject } from '../../../../shared/util/is-object.ts'
import type { Reply } from '../../../dispatch/types.ts'
import type { GatewayError, ReplyEncoder, ReplyMetadata } from '../api-adapter.ts'
import { formatAnthropicError } from '../error-responses.ts'
import { formatSseEvent, getOrEstimateUsage, type OutputChunk, toOutputChunks } from '../reply-encoding.ts'

/** Clients drop unsigned thinking blocks. The gateway never verifies the signature. */
const SIGNATURE = Buffer.from('turnout').toString('base64')

/**
 * `input` must be an object. Invalid arguments are wrapped in `invalid_json`, so the client rejects the call and
 * reports it to the model.
 */
function parseToolInput(call: ToolCall): object {
  try {
    const value = JSON.parse(call.arguments)
    if (isObject(value)) return value
  } catch {}
  return { invalid_json: call.arguments }
}

function toContentBlock(chunk: OutputChunk): object {
  if (chunk.type === 'tool_call') {
    return { type: 'tool_use', id: chunk.call.id, name: chunk.call.name, input: parseToolInput(chunk.call) }
  }
  if (chunk.type === 'text') return { type: 'text', text: chunk.text }
  return { type: 'thinking', thinking: chunk.text, signature: chunk.text && SIGNATURE }
}

function toBlockDelta(chunk: OutputChunk): object {
  if (chunk.type === 'tool_call')
    return { type: 'input_json_delta', partial_json: JSON.stringify(parseToolInput(chunk.call)) }
  return chunk.type === 'text'
    ? { type: 'text_delta', text: chunk.text }
    : { type: 'thinking_delta', thinking: chunk.text }
}

function toEmptyChunk(chunk: OutputChunk): OutputChunk {
  return chunk.type === 'tool_call' ? { ...chunk, call: { ...chunk.call, arguments: '{}' } } : { ...chunk, text: '' }
}

function getStopFields({ finish, toolCalls }: Reply): object {
  const normalStopReason = toolCalls.length > 0 ? 'tool_use' : 'end_turn'
  const stop_reason = finish === 'length' ? 'max_tokens' : finish === 'content_filter' ? 'refusal' : normalStopReason
  return { stop_reason, stop_sequence: null }
}

export class MessagesEncoder implements ReplyEncoder {
  readonly #metadata: ReplyMetadata
  readonly #model: string
  /** A client that did not enable thinking expects the reply text in the first block. */
  readonly #includeThinking: boolean
  #blockIndex = -1
  #openBlockType: OutputChunk['type'] | null = null

  constructor(metadata: ReplyMetadata, model: string, includeThinking: boolean) {
    this.#metadata = metadata
    this.#model = model
    this.#includeThinking = includeThinking
  }

  encodeStart(): string {
    const usage = { input_tokens: this.#metadata.inputTokens, output_tokens: 0 }
    return formatSseEvent('message_start', {
      message: this.#buildMessage({ content: [], stop_reason: null, stop_sequence: null, usage }),
    })
  }

  encodeChunk(chunk: OutputChunk): string {
    if (!this.#shouldInclude(chunk)) return this.encodePing()
    let events = ''
    if (chunk.type !== this.#openBlockType) {
      events = this.#closeBlock()
      events += formatSseEvent('content_block_start', {
        index: ++this.#blockIndex,
        content_block: toContentBlock(toEmptyChunk(chunk)),
      })
      this.#openBlockType = chunk.type
    }
    events += this.#encodeDelta(toBlockDelta(chunk))
    return chunk.type === 'tool_call' ? events + this.#closeBlock() : events
  }

  encodePing(): string {
    return formatSseEvent('ping')
  }

  encodeEnd(reply: Reply): string {
    const delta = formatSseEvent('message_delta', { delta: getStopFields(reply), usage: this.#buildUsage(reply) })
    return this.#closeBlock() + delta + formatSseEvent('message_stop')
  }

  encodeError(gatewayError: GatewayError): string {
    return formatSseEvent('error', formatAnthropicError(gatewayError).body)
  }

  buildBody(reply: Reply): object {
    const content = toOutputChunks(reply)
      .filter((chunk) => this.#shouldInclude(chunk))
      .map(toContentBlock)
    return this.#buildMessage({ content, ...getStopFields(reply), usage: this.#buildUsage(reply) })
  }

  #shouldInclude(chunk: OutputChunk): boolean {
    return chunk.type === 'tool_call' || (chunk.text !== '' && (chunk.type === 'text' || this.#includeThinking))
  }

  #buildMessage(fields: object): object {
    return { id: `msg_${this.#metadata.id}`, type: 'message', role: 'assistant', model: this.#model, ...fields }
  }

  #encodeDelta(delta: object): string {
    return formatSseEvent('content_block_delta', { index: this.#blockIndex, delta })
  }

  #closeBlock(): string {
    if (!this.#openBlockType) return ''
    const signatureEvent =
      this.#openBlockType === 'reasoning' ? this.#encodeDelta({ type: 'signature_delta', signature: SIGNATURE }) : ''
    this.#openBlockType = null
    return signatureEvent + formatSseEvent('content_block_stop', { index: this.#blockIndex })
  }

  /** In this API, `input_tokens` excludes cached tokens, and clients sum the fields. */
  #buildUsage(reply: Reply): object {
    const { promptTokens, completionTokens, cachedTokens } = getOrEstimateUsage(reply, this.#metadata.inputTokens)
    const cacheReadTokens = Math.min(cachedTokens ?? 0, promptTokens)
    return {
      input_tokens: promptTokens - cacheReadTokens,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: cacheReadTokens,
      output_tokens: completionTokens,
    }
  }
}
