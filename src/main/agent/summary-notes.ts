import { readFileSync } from 'node:fs'
import type { ChatMessage, ChatRequest } from '../llm/chat-types.ts'
import { estimateTokens } from '../llm/token-estimates.ts'
import { joinParagraphs, truncateText } from '../util/text.ts'

const SUMMARY_PROMPT = readFileSync(new URL('./summary-prompt.md', import.meta.url), 'utf8')
const PREVIOUS_NOTES_HEADING = 'Your notes on the conversation before this part, to carry over:'

/** Fraction of the context window for the messages of one summary call. The rest is for the prompt and the notes. */
const SUMMARY_INPUT_RATIO = 0.55
/** Bounds the delay of one compaction. Beyond it, the longest messages are truncated. */
const MAX_SUMMARY_CALLS = 8
const MIN_ENTRY_TOKENS = 35

interface NotesInput {
  /** The notes of the previous summary, or an empty string. */
  previousNotes: string
  messages: readonly ChatMessage[]
  contextWindow: number
  maxTokens: number
  /** Returns the model's reply to `request`, or an empty string if the call fails. */
  requestSummary(request: ChatRequest): Promise<string>
}

function formatEntry(message: ChatMessage): string {
  if (message.role === 'tool') return `Result of ${message.name}: ${message.content}`
  const toolCalls = message.role === 'assistant' ? (message.toolCalls ?? []) : []
  return [
    `${message.role}: ${message.content}`,
    ...toolCalls.map((call) => `Called ${call.name} ${call.arguments}`),
  ].join('\n')
}

function truncateToTokens(text: string, maxTokens: number): string {
  return truncateText(text, Math.floor((text.length * maxTokens) / Math.max(1, estimateTokens(text))))
}

/** Truncates `entries` to about `maxTokens` in total. The longest are truncated first, so short ones stay intact. */
function truncateEntries(entries: readonly string[], maxTokens: number): string[] {
  const tokenCounts = entries.map((entry) => estimateTokens(entry) + 1).sort((a, b) => a - b)
  let remainingTokens = maxTokens
  for (const [index, tokenCount] of tokenCounts.entries()) {
    const maxEntryTokens = Math.floor(remainingTokens / (entries.length - index))
    if (tokenCount > maxEntryTokens)
      return entries.map((entry) => truncateToTokens(entry, Math.max(maxEntryTokens, MIN_ENTRY_TOKENS)))
    remainingTokens -= tokenCount
  }
  return [...entries]
}

/** Splits `text` into the fewest parts of equal size that have at most about `maxTokens` each. */
function splitIntoParts(text: string, maxTokens: number): string[] {
  const bytes = Buffer.from(text)
  const partCount = Math.ceil(estimateTokens(text) / maxTokens)
  const getBoundary = (partIndex: number): number => {
    let offset = Math.floor((bytes.length * partIndex) / partCount)
    // Skip UTF-8 continuation bytes, so that no character is split.
    while (((bytes[offset] ?? 0) & 0xc0) === 0x80) offset++
    // Prefer a nearby line break, so that no sentence is split.
    const lineEnd = bytes.subarray(offset, offset + maxTokens / 4).indexOf('\n')
    return partIndex > 0 && lineEnd >= 0 ? offset + lineEnd : offset
  }
  return Array.from({ length: partCount }, (_, index) =>
    bytes.toString('utf8', getBoundary(index), getBoundary(index + 1)),
  )
}

function buildDigest(entries: readonly string[], maxTokens: number): string {
  return truncateToTokens(truncateEntries(entries, maxTokens).join('\n\n'), maxTokens)
}

/**
 * Has a model extend `previousNotes` with `messages`, in several calls if they exceed `contextWindow`. If a call fails,
 * returns the notes so far and excerpts of `messages`, so that the run can continue.
 */
export async function generateSummaryNotes(input: NotesInput): Promise<string> {
  const { contextWindow, maxTokens, requestSummary } = input
  const entries = input.messages.map(formatEntry)
  const partTokens = Math.floor(contextWindow * SUMMARY_INPUT_RATIO)
  let notes = input.previousNotes
  for (const part of splitIntoParts(buildDigest(entries, partTokens * MAX_SUMMARY_CALLS), partTokens)) {
    const reply = await requestSummary({
      messages: [
        { role: 'system', content: SUMMARY_PROMPT },
        { role: 'user', content: joinParagraphs(notes && `${PREVIOUS_NOTES_HEADING}\n${notes}`, part) },
      ],
      temperature: 0,
      maxTokens,
      thinking: false,
    })
    if (!reply) {
      const retainedNotes = truncateToTokens(notes, maxTokens * 0.75)
      return joinParagraphs(retainedNotes, buildDigest(entries, maxTokens - estimateTokens(retainedNotes)))
    }
    notes = truncateToTokens(reply, maxTokens * 1.5)
  }
  return truncateToTokens(notes, maxTokens * 1.5)
}
