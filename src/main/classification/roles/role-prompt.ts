import { readFileSync } from 'node:fs'
import type { Role } from '../../../shared/routing/roles.ts'
import type { ChatRequest } from '../../llm/chat-types.ts'

const PROMPT = readFileSync(new URL('./role-prompt.md', import.meta.url), 'utf8')
const MAX_EXCHANGES = 3
/** Short, because the request has a 2-second timeout that includes prefill. */
const MAX_EXCERPT_CHARS = 300
const MAX_MESSAGE_CHARS = 1200

export interface RolePromptInput {
  text: string
  roles: readonly Role[]
  currentRole: string
  history: readonly { role: string; user: string; assistant: string }[]
}

/** Sampling parameters, which do not affect the server's prompt cache. `undefined` clears a reply's value. */
export const ROLE_SAMPLING = { temperature: 0, topP: undefined, maxTokens: 32 }

function quoteText(text: string, maxChars: number): string {
  return JSON.stringify(text.slice(0, maxChars).toWellFormed())
}

function formatRolePromptInput({ text, roles, currentRole }: RolePromptInput, exchanges: string): string {
  return [
    `Specialists:\n${roles.map((role) => `- ${role.name}: ${role.description}`).join('\n')}`,
    `In charge: ${currentRole}`,
    `Latest exchanges:\n${exchanges}`,
    `New message: ${quoteText(text, MAX_MESSAGE_CHARS)}`,
  ].join('\n\n')
}

/** Formats `input` as a single message, for a model whose context already contains the conversation. */
export function buildRoleFollowUpPrompt(input: RolePromptInput): string {
  return `${PROMPT}\n${formatRolePromptInput(input, 'the conversation above')}`
}

/** Builds a standalone LLM request that classifies `input.text` into one of `input.roles`. */
export function buildRoleRequest(input: RolePromptInput): ChatRequest {
  const exchanges = input.history
    .slice(-MAX_EXCHANGES)
    .map(
      (exchange) =>
        `user: ${quoteText(exchange.user, MAX_EXCERPT_CHARS)}\n${exchange.role}: ${quoteText(exchange.assistant, MAX_EXCERPT_CHARS)}`,
    )
  return {
    messages: [
      { role: 'system', content: PROMPT },
      { role: 'user', content: formatRolePromptInput(input, exchanges.join('\n') || 'none') },
    ],
    ...ROLE_SAMPLING,
    thinking: false,
  }
}

/**
 * Returns the role name that occurs in `reply`, or null. Longer names are matched first, so `ml-worker` takes
 * precedence over `ml`.
 */
export function parseRoleReply(reply: string, roleNames: readonly string[]): string | null {
  const containsRoleName = (name: string): boolean =>
    new RegExp(`(?<![\\p{L}\\p{N}])${RegExp.escape(name)}(?![\\p{L}\\p{N}])`, 'iu').test(reply)
  return roleNames.toSorted((a, b) => b.length - a.length).find(containsRoleName) ?? null
}
