/** Number of characters taken from each end of a long message. */
const EDGE_CHARS = 300
/**
 * Number of pasted characters appended to the request: enough to identify the text type without dominating the
 * embedding.
 */
const PASTE_SAMPLE_CHARS = 100

const REQUEST_PATTERN =
  /^(?:please|can|could|would|how|what|why|where|which|who|help|explain|summari[sz]e|translate|rewrite|proofread|write|fix|debug|review|refactor|find|tell|give|make|convert|turn|analy[sz]e|prove|design|check|list|extract|any idea|i need|i want)\b|\?$/i

/**
 * Returns a bounded excerpt of `message` for embedding. Only the head and tail are searched, because a request usually
 * precedes or follows pasted text.
 */
export function extractExcerpt(message: string): string {
  const text = message.trim()
  if (text.length <= 2 * EDGE_CHARS) return text
  const head = text.slice(0, EDGE_CHARS)
  const tail = text.slice(-EDGE_CHARS)
  const requests = [...splitSentences(head).slice(0, 2), ...splitSentences(tail).slice(-2)].filter((sentence) =>
    REQUEST_PATTERN.test(sentence),
  )
  if (requests.length === 0) return `${head}\n${tail}`
  const request = requests.join(' ')
  return `${request}\n${requests.reduce((remainder, sentence) => remainder.replace(sentence, ''), head).slice(0, PASTE_SAMPLE_CHARS)}`
}

/**
 * Returns the first and last `length` characters of `text`, or `text` unchanged if it has at most `2 * length`
 * characters.
 */
export function extractHeadAndTail(text: string, length: number): string {
  return text.length > 2 * length ? `${text.slice(0, length)}\n${text.slice(-length)}` : text
}

function splitSentences(text: string): string[] {
  return text
    .split(/\n|(?<=[.?!:]) /)
    .map((sentence) => sentence.trim())
    .filter(Boolean)
}
