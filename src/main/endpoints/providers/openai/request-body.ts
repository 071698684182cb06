import type { ImageContent } from '../../../../shared/endpoints/models.ts'
import type { ChatMessage, ChatRequest } from '../../../llm/chat-types.ts'
import { parseToolCallArguments } from '../../../llm/tool-calls.ts'
import { resolveEffort } from '../reasoning-effort.ts'

function toUserMessage(text: string, images: ImageContent[] = []): object {
  const imageParts = images.map(({ mediaType, base64 }) => ({
    type: 'image_url',
    image_url: { url: `data:${mediaType};base64,${base64}` },
  }))
  return { role: 'user', content: imageParts.length > 0 ? [{ type: 'text', text }, ...imageParts] : text }
}

function toOpenAiMessage(message: ChatMessage): object {
  if (message.role === 'user') return toUserMessage(message.content, message.images)
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.toolCallId, content: message.content }
  if (message.role === 'system') return { role: 'system', content: message.content }
  const { content, reasoning } = message
  // vLLM reads `reasoning`; SGLang and llama.cpp read `reasoning_content`.
  const assistantMessage = { role: 'assistant', content, ...(reasoning && { reasoning, reasoning_content: reasoning }) }
  if (!message.toolCalls?.length) return assistantMessage
  const toolCalls = message.toolCalls.map((call) => ({
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: JSON.stringify(parseToolCallArguments(call)) },
  }))
  return { ...assistantMessage, tool_calls: toolCalls }
}

/**
 * Moves tool result images to a user message after the last consecutive tool result, because only user messages can
 * contain images and tool results must be contiguous.
 */
function toOpenAiMessages(messages: ChatMessage[]): object[] {
  const pendingImages: ImageContent[] = []
  return messages.flatMap((message, index) => {
    if (message.role === 'tool') pendingImages.push(...(message.images ?? []))
    if (pendingImages.length === 0 || messages[index + 1]?.role === 'tool') return [toOpenAiMessage(message)]
    return [toOpenAiMessage(message), toUserMessage('Images from the tool results:', pendingImages.splice(0))]
  })
}

function buildToolFields({ tools, toolChoice }: ChatRequest): object {
  // Servers reject `tool_choice` and `parallel_tool_calls` without `tools`.
  if (!tools?.length) return { tool_choice: undefined, parallel_tool_calls: undefined }
  return {
    tools: tools.map((tool) => ({ type: 'function', function: tool })),
    tool_choice: typeof toolChoice === 'object' ? { type: 'function', function: toolChoice } : toolChoice,
  }
}

/**
 * OpenAI reads only `reasoning_effort`; MLX and older llama.cpp releases read only `chat_template_kwargs`. A chat
 * template ignores unknown arguments: Qwen, Gemma and GLM read `enable_thinking`, and DeepSeek and Granite `thinking`.
 */
function buildReasoningFields(model: string, request: ChatRequest): object {
  const { thinking, extras } = request
  const effort = resolveEffort(model, request)
  if (thinking === undefined) return { reasoning_effort: effort }
  return {
    reasoning_effort: effort,
    chat_template_kwargs: {
      ...Object(extras?.chat_template_kwargs),
      enable_thinking: thinking,
      thinking,
      ...(effort && effort !== 'none' && { reasoning_effort: effort }),
    },
  }
}

export function buildChatBody(model: string, request: ChatRequest): Record<string, unknown> {
  const { extras, schema } = request
  const fields = {
    model,
    messages: toOpenAiMessages(request.messages),
    stream: true,
    stream_options: { include_usage: true },
    temperature: request.temperature,
    top_p: request.topP,
    max_tokens: request.maxTokens,
    stop: request.stop,
    seed: request.seed,
    response_format: schema && { type: 'json_schema', json_schema: { name: 'reply', schema } },
    ...buildReasoningFields(model, request),
  }
  const definedFields = Object.entries(fields).filter(([, value]) => value !== undefined)
  return { ...extras, ...Object.fromEntries(definedFields), ...buildToolFields(request) }
}
