import type { ApprovalRequest } from './tools.ts'

export interface ClarifyQuestion {
  question: string
  /** Empty for a free-text question. */
  choices: string[]
  multiSelect: boolean
}

/** An array for a multi-select question, or null for a skipped question. */
export type ClarifyAnswer = string | string[] | null

export type ClarifyOutcome = 'submitted' | 'cancelled' | 'timed_out' | 'undelivered'

export const APPROVAL_SCOPES = ['once', 'conversation', 'always'] as const
export type ApprovalScope = (typeof APPROVAL_SCOPES)[number]

/** The set of tool calls that one grant allows. */
export interface GrantCoverage {
  kind: 'files' | 'command' | 'mcp'
  /** The full command line or the MCP tool name. Empty if `kind` is `files`. */
  subject: string
  /** A hash of the MCP server's location, so a different server with the same name does not inherit the grant. */
  origin: string
  workspace: string | null
}

export interface ApprovalGrant extends GrantCoverage {
  id: number
  /** Null if the grant applies to all conversations. */
  conversation: string | null
  createdAt: number
}

interface PromptBase {
  id: string
  conversation: string
  /** The id of the tool message that is waiting for the response. */
  message: string
}

export interface ClarifyPrompt extends PromptBase {
  kind: 'clarify'
  questions: ClarifyQuestion[]
  /** The answers so far. `answers.length` is the index of the current question. */
  answers: ClarifyAnswer[]
  /** True if "Other" was selected by number, so the next text input is the answer. */
  other: boolean
  /** Null if there is no timeout or the prompt is not yet first in its conversation's queue. */
  expiresAt: number | null
}

export interface ApprovalPrompt extends PromptBase {
  kind: 'approval'
  request: ApprovalRequest
  /** The calls that a persistent grant would allow. Null if the call can be approved only once. */
  coverage: GrantCoverage | null
}

export type Prompt = ClarifyPrompt | ApprovalPrompt

export function getCurrentQuestion(prompt: ClarifyPrompt): ClarifyQuestion {
  return prompt.questions[prompt.answers.length] as ClarifyQuestion
}

export function isRecommendedChoice({ choices }: ClarifyQuestion, index: number): boolean {
  return index === 0 && choices.length > 1
}

/** Returns a phrase that completes the label "Allow …". */
export function formatCoverage({ kind, subject, workspace }: GrantCoverage): string {
  const description = { files: 'file changes', command: 'this exact command', mcp: `every call of ${subject}` }[kind]
  return escapeInvisibleCharacters(
    workspace === null ? `${description} with no workspace` : `${description} in ${workspace}`,
  )
}

export function formatApprovalTitle({ tool, server }: ApprovalRequest): string {
  return escapeInvisibleCharacters(
    server === undefined ? `Allow ${tool}?` : `Allow ${tool} from the MCP server ${server}?`,
  )
}

const INVISIBLE_CHARACTERS = /[^\P{Cc}\n\t]|[^\P{Z} ]|[\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}\u2800]/gu

/** Replaces invisible, space-like and bidirectional control characters in `text` with their code points. */
export function escapeInvisibleCharacters(text: string): string {
  return text.replace(
    INVISIBLE_CHARACTERS,
    (char) => `⟨U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`,
  )
}

/**
 * Returns escaped name-value pairs for the approval prompt. With a `diff`, returns only `path`, and only if it differs
 * from the diff's path.
 */
export function formatApprovalArguments({ args, diff }: ApprovalRequest): [name: string, value: string][] {
  return Object.entries(args)
    .filter(([name, value]) => (diff ? name === 'path' && value !== parseDiffPath(diff) : value !== undefined))
    .map(([name, value]) => [
      escapeInvisibleCharacters(name),
      escapeInvisibleCharacters(typeof value === 'string' ? value : JSON.stringify(value, null, 2)),
    ])
}

export function parseDiffPath(diff: string): string | undefined {
  return /(?:^|\n)\+\+\+ ([^\n]+)/.exec(diff)?.[1]?.replace(/^b\//, '')
}

export function escapeDiff(diff: string): string {
  // Normalize CRLF so that not every line shows an escape. A lone carriage return is still escaped.
  return escapeInvisibleCharacters(diff.replaceAll('\r\n', '\n').replace(/\n$/, ''))
}

/** A prompt ignores input for this long after it appears, because such input was intended for the previous UI state. */
export const PROMPT_INPUT_DELAY_MS = 500
