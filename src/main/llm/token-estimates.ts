import type { ChatRequest } from './chat-types.ts'

/**
 * Between English prose (above 4) and code or Korean (about 3). Counting UTF-8 bytes avoids underestimating non-Latin
 * scripts.
 */
const BYTES_PER_TOKEN = 3.5
/** Chat template overhead per message. */
const MESSAGE_TOKENS = 4
const IMAGE_TOKENS = 800

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN)
}

export interface RequestSize {
  /** Uncalibrated estimate. */
  tokenCount: number
  /** Approximate fraction of bytes that are not ASCII, from 0 to 1. */
  nonAsciiRatio: number
  imageCount: number
}

export function measureRequest({ messages, tools }: ChatRequest): RequestSize {
  const texts = tools?.length ? [JSON.stringify(tools)] : []
  let imageCount = 0
  for (const message of messages) {
    texts.push(message.content)
    if (message.role === 'assistant')
      texts.push(message.reasoning ?? '', (message.toolCalls ?? []).map((call) => call.name + call.arguments).join(''))
    else if ('images' in message) imageCount += message.images?.length ?? 0
  }
  let tokenCount = messages.length * MESSAGE_TOKENS + imageCount * IMAGE_TOKENS
  let byteCount = 0
  let codeUnitCount = 0
  for (const text of texts) {
    const byteLength = Buffer.byteLength(text)
    tokenCount += Math.ceil(byteLength / BYTES_PER_TOKEN)
    byteCount += byteLength
    codeUnitCount += text.length
  }
  // A 3-byte character adds 2 to `byteCount - codeUnitCount`, hence the factor 1.5.
  return { tokenCount, nonAsciiRatio: (1.5 * (byteCount - codeUnitCount)) / Math.max(1, byteCount), imageCount }
}

/** Sums `sizes`. `nonAsciiRatio` is averaged, weighted by `tokenCount`. */
export function sumRequestSizes(sizes: readonly RequestSize[]): RequestSize {
  const sum = { tokenCount: 0, nonAsciiRatio: 0, imageCount: 0 }
  for (const { tokenCount, nonAsciiRatio, imageCount } of sizes) {
    sum.tokenCount += tokenCount
    sum.nonAsciiRatio += nonAsciiRatio * tokenCount
    sum.imageCount += imageCount
  }
  return { ...sum, nonAsciiRatio: sum.nonAsciiRatio / Math.max(1, sum.tokenCount) }
}

export function estimateRequestTokens(request: ChatRequest): number {
  return measureRequest(request).tokenCount
}
