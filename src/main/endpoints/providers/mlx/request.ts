import { appendSystemPrompt, type ChatRequest, ModelError } from '../../../llm/chat-types.ts'
import { parseToolCallArguments } from '../../../llm/tool-calls.ts'
import { filterToolsByChoice } from '../../../llm/tool-choice.ts'
import type { TemplatePrompt } from './token-counter.ts'

/** Allows for small differences between the server's template rendering and the local one. */
const MARGIN_TOKENS = 16

/** Converts a request to the variables of a chat template. */
function toTemplatePrompt({ messages, tools }: ChatRequest, template: string): TemplatePrompt {
  return {
    template,
    messages: messages.map((message) => {
      const { role, content } = message
      if (message.role === 'tool') return { role, content, tool_call_id: message.toolCallId }
      if (message.role !== 'assistant') return { role, content }
      const assistantMessage = { role, content, ...(message.reasoning && { reasoning_content: message.reasoning }) }
      if (!message.toolCalls?.length) return assistantMessage
      const toolCalls = message.toolCalls.map((call) => ({
        id: call.id,
        type: 'function',
        function: { name: call.name, arguments: parseToolCallArguments(call) },
      }))
      return { ...assistantMessage, tool_calls: toolCalls }
    }),
    tools: tools?.length ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
  }
}

/**
 * Emulates `toolChoice`, which the server ignores, and drops `extras`, because some server fields load a model or file
 * by name.
 */
export function toMlxRequest(original: ChatRequest): ChatRequest {
  const { extras: _extras, toolChoice: _choice, ...request } = original
  return moveSchemaToPrompt({ ...request, tools: filterToolsByChoice(original) })
}

/** Appends `schema` to the system prompt, because the server ignores `response_format`. */
function moveSchemaToPrompt({ schema, ...request }: ChatRequest): ChatRequest {
  if (!schema) return request
  return appendSystemPrompt(request, `Answer with JSON alone, valid under this JSON Schema:\n${JSON.stringify(schema)}`)
}

/**
 * Limits `maxTokens` to the context window minus the prompt, because the server enforces no context window and defaults
 * to 512 output tokens. Throws `overflow` if the prompt fills the context window.
 */
export async function clampMaxTokens(
  request: ChatRequest,
  { window, template }: { window: number; template: string },
  countTokens: (prompt: TemplatePrompt) => Promise<number>,
): Promise<ChatRequest> {
  const templatePrompt = toTemplatePrompt(request, template)
  // The byte length is an upper bound on the token count, so short prompts skip tokenization.
  const tokenUpperBound = Buffer.byteLength(JSON.stringify(templatePrompt))
  const isShort = tokenUpperBound + (request.maxTokens ?? 0) <= window / 4
  const promptTokens = MARGIN_TOKENS + (isShort ? tokenUpperBound : await countTokens(templatePrompt))
  if (promptTokens >= window) {
    const [requiredText, windowText] = [promptTokens, window].map((tokens) => tokens.toLocaleString('en'))
    throw new ModelError(
      'overflow',
      `The request is too long: about ${requiredText} tokens, and the context window is ${windowText}.`,
    )
  }
  return { ...request, maxTokens: Math.min(request.maxTokens ?? window, window - promptTokens) }
}
