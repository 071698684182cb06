import type { ToolCall } from '../../../../shared/endpoints/models.ts'
import type { Reply } from '../../../dispatch/types.ts'
import type { GatewayError, ReplyEncoder, ReplyMetadata } from '../api-adapter.ts'
import { formatOpenAiError } from '../error-responses.ts'
import { getOrEstimateUsage, type OutputChunk } from '../reply-encoding.ts'

export const STREAM_END = 'data: [DONE]\n\n'

function formatDataEvent(fields: object): string {
  return `data: ${JSON.stringify(fields)}\n\n`
}

function toWireToolCall({ id, ...call }: ToolCall): object {
  return { id, type: 'function', function: { name: call.name, arguments: call.arguments } }
}

function getFinishReason({ finish, toolCalls }: Reply): string {
  return finish === 'stop' && toolCalls.length > 0 ? 'tool_calls' : finish
}

/** Encodes a reply as an OpenAI chat completion when it can't be relayed verbatim. */
export class ChatEncoder implements ReplyEncoder {
  readonly #commonFields: object
  readonly #inputTokens: number
  readonly #includeUsage: boolean
  #pendingRole: { role?: 'assistant' } = { role: 'assistant' }
  #toolCallCount = 0

  constructor({ id, inputTokens }: ReplyMetadata, model: string, includeUsage: boolean) {
    this.#commonFields = {
      id: `chatcmpl-${id}`,
      object: 'chat.completion.chunk',
      created: Math.floor(Date.now() / 1000),
      model,
    }
    this.#inputTokens = inputTokens
    this.#includeUsage = includeUsage
  }

  /** Emits nothing, because relayed upstream events may follow. */
  encodeStart(): string {
    return ''
  }

  encodeChunk(chunk: OutputChunk): string {
    if (chunk.type === 'tool_call')
      return this.#encodeDelta({ tool_calls: [{ index: this.#toolCallCount++, ...toWireToolCall(chunk.call) }] })
    return this.#encodeDelta(chunk.type === 'text' ? { content: chunk.text } : { reasoning_content: chunk.text })
  }

  encodePing(): string {
    return ': ping\n\n'
  }

  encodeEnd(reply: Reply): string {
    const usage = this.#includeUsage
      ? formatDataEvent({ ...this.#commonFields, choices: [], usage: this.#buildUsage(reply) })
      : ''
    return this.#encodeDelta({}, getFinishReason(reply)) + usage + STREAM_END
  }

  encodeError(gatewayError: GatewayError): string {
    return formatDataEvent(formatOpenAiError(gatewayError).body)
  }

  buildBody(reply: Reply): object {
    const { text, reasoning, toolCalls } = reply
    const message = {
      role: 'assistant',
      content: text || null,
      refusal: null,
      ...(reasoning && { reasoning_content: reasoning }),
      ...(toolCalls.length > 0 && { tool_calls: toolCalls.map(toWireToolCall) }),
    }
    const choices = [{ index: 0, message, logprobs: null, finish_reason: getFinishReason(reply) }]
    return { ...this.#commonFields, object: 'chat.completion', choices, usage: this.#buildUsage(reply) }
  }

  #encodeDelta(fields: object, finish: string | null = null): string {
    const delta = { ...this.#pendingRole, ...fields }
    this.#pendingRole = {}
    return formatDataEvent({ ...this.#commonFields, choices: [{ index: 0, delta, finish_reason: finish }] })
  }

  #buildUsage(reply: Reply): object {
    const { promptTokens, completionTokens, cachedTokens } = getOrEstimateUsage(reply, this.#inputTokens)
    return {
      prompt_tokens: promptTokens,
      completion_tokens: completionTokens,
      total_tokens: promptTokens + completionTokens,
      ...(cachedTokens !== null && { prompt_tokens_details: { cached_tokens: cachedTokens } }),
    }
  }
}
