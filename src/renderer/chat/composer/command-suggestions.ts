import type { Role } from '../../../shared/routing/roles.ts'

export interface CommandSuggestion {
  text: string
  summary: string
}

const ROLE_SWITCH_PREFIX = '/role switch '

const SLASH_COMMANDS: CommandSuggestion[] = [
  { text: '/role list', summary: 'Show the roles and which one is current' },
  { text: ROLE_SWITCH_PREFIX, summary: 'Move this conversation to a role' },
  { text: '/role auto on', summary: 'Choose a role for each message' },
  { text: '/role auto off', summary: 'Stay in the current role' },
  { text: '/btw ', summary: 'Ask a side question, even mid-run. It stays out of the conversation' },
]

/** Returns the commands that start with `draft`. Returns none for an exact match, so that Enter submits the command. */
export function getCommandSuggestions(draft: string, roles: readonly Role[]): CommandSuggestion[] {
  if (!draft.startsWith('/')) return []
  const candidates = draft.startsWith(ROLE_SWITCH_PREFIX)
    ? roles
        .filter((role) => role.enabled)
        .map((role) => ({ text: ROLE_SWITCH_PREFIX + role.name, summary: role.description }))
    : SLASH_COMMANDS
  return candidates.some(({ text }) => text === draft) ? [] : candidates.filter(({ text }) => text.startsWith(draft))
}
