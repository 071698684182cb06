import { z } from 'zod'

export const REASONING_LEVELS = ['off', 'low', 'medium', 'high'] as const
export const MAX_TEMPERATURE = 2
export const MAX_SYSTEM_PROMPT_LENGTH = 100_000

/** Returns zod's error option for a message that names the `expected` and the actual value. */
function describeExpectedValue(expected: string): { error(issue: { input?: unknown }): string } {
  return {
    error: ({ input }) => `expected ${expected}, but got ${typeof input === 'number' ? input : JSON.stringify(input)}`,
  }
}

/** An omitted parameter is inherited. */
export const generationParametersSchema = z.strictObject({
  temperature: z
    .number(describeExpectedValue(`a number from 0 to ${MAX_TEMPERATURE}`))
    .min(0)
    .max(MAX_TEMPERATURE)
    .optional(),
  // vLLM and SGLang reject a `top_p` of 0.
  top_p: z.number(describeExpectedValue('a number above 0 and at most 1')).gt(0).max(1).optional(),
  max_tokens: z.int(describeExpectedValue('a whole number of at least 1')).min(1).optional(),
  // YAML 1.1 parses an unquoted `off` as false, and tools that rewrite the file write it back as `false`.
  reasoning: z
    .preprocess(
      (value) => (value === false ? 'off' : value),
      z.enum(REASONING_LEVELS, describeExpectedValue('off, low, medium or high')),
    )
    .optional(),
})
export type GenerationParameters = z.infer<typeof generationParametersSchema>

export const conversationParametersSchema = generationParametersSchema.extend({
  /** Added to the system prompt of every role. */
  system_prompt: z.string().trim().min(1).max(MAX_SYSTEM_PROMPT_LENGTH).optional(),
})
export type ConversationParameters = z.infer<typeof conversationParametersSchema>
