import type { z } from 'zod'

/** The prompt, input builder and response parser for one judge request. */
export interface JudgeQuery<Verdict> {
  prompt: string
  schema: z.ZodType
  maxTokens: number
  /** Upper bound on the input length, regardless of the judge's context window. */
  maxChars: number
  /** Number of transcript characters truncated by the last `buildInput` call, if the query counts them. */
  omittedChars?: number
  buildInput(maxChars: number): string
  /** Returns null if `text` contains no valid verdict. */
  parseVerdict(text: string): Verdict | null
}

/**
 * Parses the outermost JSON object in `text` with `schema`, or returns null. Servers that ignore the schema may return
 * it in a code fence.
 */
export function parseEmbeddedJson<Value>(schema: z.ZodType<Value>, text: string): Value | null {
  try {
    return schema.parse(JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)))
  } catch {
    return null
  }
}
