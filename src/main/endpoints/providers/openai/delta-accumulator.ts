import { z } from 'zod'
import type { TokenUsage, ToolCall } from '../../../../shared/endpoints/models.ts'
import type { ChatChunk, ModelFinishReason } from '../../../llm/chat-types.ts'
import { createToolCallId } from '../../../llm/tool-calls.ts'
import { extractServerMessage, ServerError } from '../../http-client.ts'

const optionalText = z.string().nullish()

const toolCallFragmentSchema = z.object({
  index: z.number().nullish(),
  id: optionalText,
  function: z.object({ name: optionalText, arguments: z.unknown().optional() }).nullish(),
})

const contentPartSchema = z.object({
  text: optionalText,
  thinking: z.union([optionalText, z.array(z.object({ text: optionalText }))]).optional(),
})

const deltaSchema = z.object({
  content: z.union([z.string(), z.array(contentPartSchema)]).nullish(),
  refusal: optionalText,
  reasoning: optionalText.catch(null),
  reasoning_content: optionalText,
  reasoning_details: z
    .array(z.object({ text: optionalText, summary: optionalText }))
    .nullish()
    .catch(null),
  tool_calls: z.array(toolCallFragmentSchema).nullish(),
})

const eventSchema = z.object({
  error: z.unknown().optional(),
  message: z.unknown().optional(),
  choices: z
    .array(z.object({ delta: deltaSchema.nullish(), message: deltaSchema.nullish(), finish_reason: optionalText }))
    .nullish(),
  usage: z
    .object({
      prompt_tokens: z.number(),
      completion_tokens: z.number(),
      prompt_tokens_details: z.object({ cached_tokens: z.number().nullish() }).nullish(),
    })
    .nullish()
    .catch(null),
})

/** Converts the streamed events of one reply to `ChatChunk`s, accumulating tool calls and usage. */
export class DeltaAccumulator {
  readonly #toolCalls: ToolCall[] = []
  readonly #toolCallsByIndex = new Map<number, ToolCall>()
  #finishReason: ModelFinishReason | null = null
  #usage: TokenUsage | null = null
  #isUsageOnly = false

  /** True once a `finish_reason` has been received. */
  get isFinished(): boolean {
    return this.#finishReason !== null
  }

  /** True if `finish_reason` was `length` or `content_filter`, in which case an empty reply is valid. */
  get isTruncated(): boolean {
    return this.isFinished && this.#finishReason !== 'stop'
  }

  /** True once a tool call fragment has been received. Tool calls are emitted only by `flushChunks`. */
  get hasToolCalls(): boolean {
    return this.#toolCalls.length > 0
  }

  /** True if the last event contained `usage` and no choice. */
  get isUsageOnly(): boolean {
    return this.#isUsageOnly
  }

  *parseEvent(json: string): Generator<ChatChunk> {
    const { error, message, choices, usage } = eventSchema.parse(JSON.parse(json))
    if (error || (message && !choices)) throw new ServerError(null, extractServerMessage(error || message))
    if (usage) {
      this.#usage = {
        promptTokens: usage.prompt_tokens,
        completionTokens: usage.completion_tokens,
        cachedTokens: usage.prompt_tokens_details?.cached_tokens ?? null,
      }
    }
    const choice = choices?.[0]
    this.#isUsageOnly = Boolean(usage) && !choice
    const delta = choice?.delta ?? choice?.message
    // Use only the first non-empty field, because some servers duplicate the reasoning in two of them.
    const reasoning =
      delta?.reasoning ||
      delta?.reasoning_content ||
      delta?.reasoning_details?.map((detail) => detail.text ?? detail.summary ?? '').join('')
    if (reasoning) yield { type: 'reasoning', text: reasoning }
    const content = delta?.content || delta?.refusal
    for (const part of Array.isArray(content) ? content : [{ text: content }]) {
      const thinking = Array.isArray(part.thinking)
        ? part.thinking.map((segment) => segment.text).join('')
        : part.thinking
      if (thinking) yield { type: 'reasoning', text: thinking }
      if (part.text) yield { type: 'text', text: part.text }
    }
    for (const fragment of delta?.tool_calls ?? []) this.#mergeToolCallFragment(fragment)

    const reason = choice?.finish_reason
    if (reason === 'error' || reason === 'abort') throw new ServerError(null, `finish_reason is "${reason}"`)
    if (reason) this.#finishReason = reason === 'length' || reason === 'content_filter' ? reason : 'stop'
  }

  *flushChunks(): Generator<ChatChunk> {
    for (const call of this.#toolCalls) {
      yield {
        type: 'tool_call',
        call: { ...call, id: call.id || createToolCallId(), arguments: call.arguments || '{}' },
      }
    }
    yield { type: 'end', finish: this.#finishReason ?? 'stop', usage: this.#usage }
  }

  #mergeToolCallFragment({ index, id, function: part }: z.infer<typeof toolCallFragmentSchema>): void {
    let call = this.#toolCallsByIndex.get(index ?? 0)
    // Some servers omit `index` or reuse one value for all calls, so a new `id` also starts a new call.
    if (!call || (id && part?.name && call.id && id !== call.id)) {
      call = { id: '', name: '', arguments: '' }
      this.#toolCalls.push(call)
      this.#toolCallsByIndex.set(index ?? 0, call)
    }
    call.id ||= id ?? ''
    call.name ||= part?.name ?? ''
    const argumentsFragment = part?.arguments ?? ''
    call.arguments += typeof argumentsFragment === 'string' ? argumentsFragment : JSON.stringify(argumentsFragment)
  }
}
