import type { ChatChunk } from './chat-types.ts'

const OPEN_TAG = '<think>'
const CLOSE_TAG = '</think>'

/** Returns the length of the suffix of `text` that is a prefix of `CLOSE_TAG`. */
function getPartialTagLength(text: string): number {
  const tagIndex = text.lastIndexOf('<')
  return tagIndex >= 0 && CLOSE_TAG.startsWith(text.slice(tagIndex)) ? text.length - tagIndex : 0
}

/**
 * Converts a leading `<think>` block to `reasoning` chunks, regardless of chunk boundaries. Later tags are kept as
 * literal text. Whitespace is buffered until other text follows, so that it does not count as output.
 */
export async function* splitThinking(chunks: AsyncIterable<ChatChunk>): AsyncGenerator<ChatChunk> {
  let state: 'start' | 'thinking' | 'after' | 'answer' = 'start'
  let buffer = ''
  for await (const chunk of chunks) {
    if (chunk.type !== 'text' || state === 'answer') {
      if (chunk.type !== 'reasoning' && buffer.trim()) {
        yield { type: state === 'thinking' ? 'reasoning' : 'text', text: buffer }
        buffer = ''
      }
      yield chunk
      continue
    }
    buffer += chunk.text
    if (state === 'start') {
      const trimmed = buffer.trimStart()
      if (trimmed.startsWith(OPEN_TAG)) {
        state = 'thinking'
        buffer = trimmed.slice(OPEN_TAG.length)
      } else if (!OPEN_TAG.startsWith(trimmed)) state = 'after'
    }
    if (state === 'thinking') {
      const closeIndex = buffer.indexOf(CLOSE_TAG)
      const endIndex = closeIndex >= 0 ? closeIndex : buffer.length - getPartialTagLength(buffer)
      if (endIndex > 0) yield { type: 'reasoning', text: buffer.slice(0, endIndex) }
      buffer = buffer.slice(closeIndex >= 0 ? closeIndex + CLOSE_TAG.length : endIndex)
      if (closeIndex >= 0) state = 'after'
    }
    if (state === 'after' && buffer.trim()) {
      yield { type: 'text', text: buffer.replace(/^\s*\n/, '') }
      buffer = ''
      state = 'answer'
    }
  }
}

/** Also matches code blocks and spans, so that tags inside them are skipped. */
const CODE_OR_TAG = /^ *(```|~~~)[\s\S]*?(?:^ *\1|(?![\s\S]))|`[^`\n]*`|<\/?think>/gm
/** Detect a literal mention of the tag: in the middle of a sentence, or in quotation marks. */
const PROSE_BEFORE_TAG = /(?:[^.!?\n] |(?:^|\s)["'“‘«(*]+)$/
const PROSE_AFTER_TAG = /^(?:["'”’»),.]| \p{Ll})/u

/**
 * Splits a complete reply that contains only `</think>`, because the chat template put `<think>` in the prompt. During
 * streaming, such reasoning is indistinguishable from the answer.
 */
export function splitAtClosingTag(text: string): { reasoning: string; text: string } {
  for (const { 0: match, index } of text.matchAll(CODE_OR_TAG)) {
    if (match === OPEN_TAG) break
    if (match !== CLOSE_TAG) continue
    const [before, after] = [text.slice(0, index), text.slice(index + CLOSE_TAG.length)]
    if (PROSE_BEFORE_TAG.test(before.slice(-8)) || PROSE_AFTER_TAG.test(after)) continue
    return { reasoning: before.trim(), text: after.trimStart() }
  }
  return { reasoning: '', text }
}
