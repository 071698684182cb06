import type { ToolCall } from '../../../../shared/endpoints/models.ts'
import type { Reply } from '../../../dispatch/types.ts'
import { estimateTokens } from '../../../llm/token-estimates.ts'
import { parseToolCallArguments } from '../../../llm/tool-calls.ts'
import type { GatewayError, ReplyEncoder, ReplyMetadata } from '../api-adapter.ts'
import { formatSseEvent, getOrEstimateUsage, type OutputChunk, toOutputChunks } from '../reply-encoding.ts'
import type { ClientTool } from './client-tools.ts'

/**
 * Event formats per text chunk type. Reasoning is encoded as a summary, because clients display and resend only
 * summaries.
 */
const TEXT_ITEM_FORMATS = {
  text: {
    prefix: 'msg',
    createItem: (content: object[]): object => ({ type: 'message', role: 'assistant', content }),
    createPart: (text: string): object => ({ type: 'output_text', text, annotations: [] }),
    partEvent: 'content_part',
    textEvent: 'output_text',
    indexFields: { content_index: 0, logprobs: [] },
  },
  reasoning: {
    prefix: 'rs',
    createItem: (summary: object[]): object => ({ type: 'reasoning', summary }),
    createPart: (text: string): object => ({ type: 'summary_text', text }),
    partEvent: 'reasoning_summary_part',
    textEvent: 'reasoning_summary_text',
    indexFields: { summary_index: 0 },
  },
}

/** Codex compacts on `context_length_exceeded`, stops on `invalid_prompt` and retries on any other code. */
function getErrorCode({ code }: GatewayError): string {
  if (code === 'overflow') return 'context_length_exceeded'
  return ['busy', 'timeout', 'unreachable', 'broken_stream', 'server'].includes(code)
    ? 'server_error'
    : 'invalid_prompt'
}

function getCustomToolInput(call: ToolCall): string {
  const { input } = parseToolCallArguments(call)
  return typeof input === 'string' ? input : call.arguments
}

export class ResponsesEncoder implements ReplyEncoder {
  readonly #metadata: ReplyMetadata
  /** Request fields that are repeated in the response object. */
  readonly #echoedFields: object
  readonly #tools: ReadonlyMap<string, ClientTool>
  readonly #createdAt = Math.floor(Date.now() / 1000)
  readonly #output: object[] = []
  #openTextItem: {
    format: (typeof TEXT_ITEM_FORMATS)[keyof typeof TEXT_ITEM_FORMATS]
    id: string
    text: string
  } | null = null
  #sequenceNumber = 0

  constructor(metadata: ReplyMetadata, echoedFields: object, tools: ReadonlyMap<string, ClientTool>) {
    this.#metadata = metadata
    this.#echoedFields = echoedFields
    this.#tools = tools
  }

  encodeStart(): string {
    return this.#encodeEvent('created', { response: this.#buildResponse('in_progress') }) + this.encodePing()
  }

  encodeChunk(chunk: OutputChunk): string {
    if (chunk.type === 'tool_call') return this.#closeTextItem() + this.#encodeToolCall(chunk.call)
    if (!chunk.text) return ''
    const format = TEXT_ITEM_FORMATS[chunk.type]
    let events = ''
    if (this.#openTextItem?.format !== format) {
      events = this.#closeTextItem()
      const id = this.#createItemId(format.prefix)
      this.#openTextItem = { format, id, text: '' }
      events += this.#encodeItemAdded(id, format.createItem([]))
      events += this.#encodeItemEvent(id, `${format.partEvent}.added`, {
        ...format.indexFields,
        part: format.createPart(''),
      })
    }
    this.#openTextItem.text += chunk.text
    return (
      events +
      this.#encodeItemEvent(this.#openTextItem.id, `${format.textEvent}.delta`, {
        ...format.indexFields,
        delta: chunk.text,
      })
    )
  }

  /** Sends an event, because SSE comments don't reset Codex's idle timeout. */
  encodePing(): string {
    return this.#encodeEvent('in_progress', { response: { ...this.#buildResponse('in_progress'), tools: [] } })
  }

  encodeEnd(reply: Reply): string {
    const events = this.#closeTextItem(reply.finish === 'stop' ? 'completed' : 'incomplete')
    const response = this.#buildFinalResponse(reply)
    return events + this.#encodeEvent(response.status, { response })
  }

  encodeError(gatewayError: GatewayError): string {
    const error = { code: getErrorCode(gatewayError), message: gatewayError.message }
    return this.#encodeEvent('failed', { response: this.#buildResponse('failed', { error }) })
  }

  buildBody(reply: Reply): object {
    for (const chunk of toOutputChunks(reply)) this.encodeChunk(chunk)
    this.encodeEnd(reply)
    return this.#buildFinalResponse(reply)
  }

  #encodeToolCall(call: ToolCall): string {
    const { name = call.name, namespace, isCustom } = this.#tools.get(call.name) ?? {}
    const [type, field, eventPrefix, value] = isCustom
      ? ['custom_tool_call', 'input', 'custom_tool_call_input', getCustomToolInput(call)]
      : ['function_call', 'arguments', 'function_call_arguments', call.arguments]
    const id = this.#createItemId(isCustom ? 'ctc' : 'fc')
    const item = { type, call_id: call.id, name, namespace }
    return (
      this.#encodeItemAdded(id, { ...item, [field]: '' }) +
      this.#encodeItemEvent(id, `${eventPrefix}.delta`, { delta: value }) +
      this.#encodeItemEvent(id, `${eventPrefix}.done`, { name, [field]: value }) +
      this.#completeItem({ id, status: 'completed', ...item, [field]: value })
    )
  }

  #closeTextItem(status = 'completed'): string {
    if (!this.#openTextItem) return ''
    const { format, id, text } = this.#openTextItem
    this.#openTextItem = null
    const part = format.createPart(text)
    return (
      this.#encodeItemEvent(id, `${format.textEvent}.done`, { ...format.indexFields, text }) +
      this.#encodeItemEvent(id, `${format.partEvent}.done`, { ...format.indexFields, part }) +
      this.#completeItem({ id, status, ...format.createItem([part]) })
    )
  }

  #createItemId(prefix: string): string {
    return `${prefix}_${this.#metadata.id}_${this.#output.length}`
  }

  #encodeItemAdded(id: string, item: object): string {
    return this.#encodeEvent('output_item.added', {
      output_index: this.#output.length,
      item: { id, status: 'in_progress', ...item },
    })
  }

  #encodeItemEvent(id: string, type: string, fields: object): string {
    return this.#encodeEvent(type, { item_id: id, output_index: this.#output.length, ...fields })
  }

  #completeItem(item: object): string {
    return this.#encodeEvent('output_item.done', { output_index: this.#output.push(item) - 1, item })
  }

  #encodeEvent(type: string, fields: object): string {
    return formatSseEvent(`response.${type}`, { sequence_number: this.#sequenceNumber++, ...fields })
  }

  #buildFinalResponse(reply: Reply): { status: string } {
    const { promptTokens, completionTokens, cachedTokens } = getOrEstimateUsage(reply, this.#metadata.inputTokens)
    const usage = {
      input_tokens: promptTokens,
      input_tokens_details: { cached_tokens: cachedTokens ?? 0 },
      output_tokens: completionTokens,
      output_tokens_details: { reasoning_tokens: Math.min(estimateTokens(reply.reasoning), completionTokens) },
      total_tokens: promptTokens + completionTokens,
    }
    if (reply.finish === 'stop') return this.#buildResponse('completed', { usage })
    const reason = reply.finish === 'length' ? 'max_output_tokens' : 'content_filter'
    return this.#buildResponse('incomplete', { usage, incomplete_details: { reason } })
  }

  #buildResponse(status: string, fields: object = {}): { status: string } {
    const identity = { id: `resp_${this.#metadata.id}`, object: 'response', created_at: this.#createdAt }
    const state = { output: this.#output, error: null, incomplete_details: null, usage: null }
    return { ...identity, ...this.#echoedFields, ...state, ...fields, status }
  }
}
