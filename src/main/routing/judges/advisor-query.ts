import { readFileSync } from 'node:fs'
import { z } from 'zod'
import type { Advice } from '../../../shared/routing/judge-request.ts'
import type { ChatMessage } from '../../llm/chat-types.ts'
import { type JudgeQuery, parseEmbeddedJson } from './judge-query.ts'
import { findTaskRequests, formatTranscriptEntry } from './transcript-entries.ts'

const PROMPT = readFileSync(new URL('./advisor.md', import.meta.url), 'utf8')
const TRUNCATION_MARKER = '\n[… the middle is left out …]\n'
const PLAIN_VERDICT_PATTERN =
  /^[\s*_#>"'([`]*(?:(?:final )?verdict:[\s*_#>"'([`]*)?(approve|redo)(?![\p{L}\p{N}])[\s*_:-]*/iu

const adviceSchema = z.object({ verdict: z.enum(['APPROVE', 'REDO']), fixes: z.string() })

/**
 * Parses `responseText` as JSON matching `adviceSchema`, or as a plain-text verdict from a server that ignores schemas.
 */
export function parseAdvice(responseText: string): Advice | null {
  const plainMatch = PLAIN_VERDICT_PATTERN.exec(responseText)
  const parsed = plainMatch
    ? { verdict: plainMatch[1] as string, fixes: responseText.slice(plainMatch[0].length) }
    : parseEmbeddedJson(adviceSchema, responseText)
  if (!parsed) return null
  const text = parsed.fixes.trim()
  return parsed.verdict.toLowerCase() === 'redo'
    ? { verdict: 'redo', text: text || responseText }
    : { verdict: 'approve', text }
}

/**
 * Truncates `text` to `charLimit` characters plus a marker: 25% from the start and 75% from the end, which has the most
 * recent steps.
 */
function truncateMiddle(text: string, charLimit: number): string {
  if (text.length <= charLimit) return text
  const headChars = Math.floor(charLimit / 4)
  return `${text.slice(0, headChars)}${TRUNCATION_MARKER}${text.slice(text.length - (charLimit - headChars))}`.toWellFormed()
}

/** Creates the query that approves or rejects the reply at the end of `messages`. */
export function createAdvisorQuery(
  messages: readonly ChatMessage[],
  { turnCount, maxChars }: { turnCount: number; maxChars: number },
): JudgeQuery<Advice> {
  const reply = messages.at(-1)
  const transcript = messages
    .slice(0, -1)
    .map((message) => formatTranscriptEntry(message, Infinity))
    .join('\n')
  const { firstRequest, latestRequest } = findTaskRequests(messages, turnCount)
  const query = {
    prompt: PROMPT,
    schema: adviceSchema,
    maxTokens: 2048,
    maxChars,
    omittedChars: 0,
    buildInput(charLimit: number): string {
      const draft = reply ? formatTranscriptEntry(reply, Math.floor(charLimit / 2)) : ''
      const needsTruncation = draft.length + transcript.length > charLimit
      // Repeat the user requests, because truncation could remove the requirements that the reply is checked against.
      const requests = needsTruncation
        ? [...new Set([firstRequest, latestRequest])].filter((request) => request !== undefined)
        : []
      const requestSection = requests
        .map((request) => `What was asked:\n${formatTranscriptEntry(request, Math.floor(charLimit / 8))}\n\n`)
        .join('')
      const transcriptCharLimit = Math.max(0, charLimit - draft.length - requestSection.length)
      query.omittedChars = Math.max(0, transcript.length - transcriptCharLimit)
      return `${requestSection}Transcript:\n${truncateMiddle(transcript, transcriptCharLimit)}\n\nReply under review:\n${draft}`
    },
    parseVerdict: parseAdvice,
  }
  return query
}
