import { ServerError } from '../../http-client.ts'

export type RequestBody = Record<string, unknown>

/**
 * vLLM and SGLang reject a request if the prompt plus `max_tokens` exceeds the context window, and OpenAI if
 * `max_tokens` exceeds the model's output limit. Without `max_tokens`, they use the remaining tokens.
 */
const MAX_TOKENS_ERROR_PATTERN =
  /max_(?:completion_)?tokens'? is too large|in the completion|output tokens|requested token count exceeds|max_(?:completion_)?tokens=\d+ cannot be greater than/i

/** Fields that are omitted on a retry if the server's error message matches their pattern. */
const OPTIONAL_FIELD_PATTERNS = {
  // vLLM names only `chat_template` when it rejects the field for a Mistral tokenizer.
  chat_template_kwargs: /chat_template/,
  stream_options: /stream_options/,
  // A chat template that rejects a level raises its own error, such as "Unexpected reasoning effort".
  reasoning_effort: /reasoning[_ ]effort/i,
  // OpenAI's reasoning models accept only the default sampling parameters.
  temperature: /unsupported (?:parameter|value): 'temperature'/i,
  top_p: /unsupported (?:parameter|value): 'top_p'/i,
}

/** Returns the changes to `body` with which a retry may succeed after `error`, or null if there are none. */
export function getRetryChanges(body: RequestBody, error: unknown): RequestBody | null {
  if (!(error instanceof ServerError)) return null
  const { message, status } = error
  if (body.max_tokens && /use 'max_completion_tokens' instead/i.test(message))
    return { max_tokens: undefined, max_completion_tokens: body.max_tokens }
  if ((body.max_tokens ?? body.max_completion_tokens) && status === 400 && MAX_TOKENS_ERROR_PATTERN.test(message))
    return { max_tokens: undefined, max_completion_tokens: undefined }
  const [field] =
    Object.entries(OPTIONAL_FIELD_PATTERNS).find(
      ([name, pattern]) => body[name] !== undefined && pattern.test(message),
    ) ?? []
  if (!field) return null
  const templateArguments = body.chat_template_kwargs
  return field === 'reasoning_effort' && templateArguments
    ? { [field]: undefined, chat_template_kwargs: { ...templateArguments, [field]: undefined } }
    : { [field]: undefined }
}
