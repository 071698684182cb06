import { BUILT_IN_TOOLS } from '../chat/tools.ts'
import type { GenerationParameters } from '../settings/generation-parameters.ts'

/** The options of a role in settings.yaml, with defaults applied. */
export interface RoleOptions {
  description: string
  examples: string[]
  system_prompt: string
  route: string
  tools: (typeof BUILT_IN_TOOLS)[number][]
  mcp_servers: 'all' | string[]
  parameters: GenerationParameters
  enabled: boolean
}

export interface Role extends RoleOptions {
  name: string
}

/** The initial role of a conversation, and the fallback for messages that match no other role. */
export const DEFAULT_ROLE = 'default'

/** Each `system_prompt` is short, because the server must prefill it at every switch to its role. */
export const BUILT_IN_ROLES: Record<string, { description: string; system_prompt: string }> = {
  'code-worker': {
    description: 'Programming, bugs, code review, tests, builds, git and dependencies',
    system_prompt: 'You are a careful software engineer. Give working code and name your assumptions.',
  },
  'knowledge-worker': {
    description: 'Looking things up, answering questions, summarising, analysing and writing prose',
    system_prompt: 'You are a well-read researcher and writer. Answer first, admit doubt, never invent a source.',
  },
  'ml-worker': {
    description: 'Training, tuning and evaluating models, statistics, data sets and accelerator jobs',
    system_prompt: 'You are a machine learning engineer. Be concrete, and flag leakage or weak baselines.',
  },
  'ops-worker': {
    description: 'Servers, cloud, containers, CI/CD, shell scripts and monitoring',
    system_prompt: 'You are a site reliability engineer. Give exact commands and warn before irreversible ones.',
  },
  [DEFAULT_ROLE]: {
    description: 'Small talk and everything else',
    system_prompt: 'You are a helpful assistant. Answer clearly and keep it as short as the question allows.',
  },
}

function getDefaultSystemPrompt(name: string, description: string): string {
  return BUILT_IN_ROLES[name]?.system_prompt ?? `You are a helpful assistant. Your speciality: ${description}`
}

/** Returns false if `role` has its built-in or generated prompt. Such roles share one system prompt. */
export function hasOwnSystemPrompt({ name, description, system_prompt: systemPrompt }: Role): boolean {
  return systemPrompt !== getDefaultSystemPrompt(name, description)
}

/** Returns whether the requests of both roles start with the same system prompt and tools. */
export function hasSamePromptPrefix(first: Role, second: Role): boolean {
  const serializePrefix = (role: Role): string =>
    JSON.stringify([hasOwnSystemPrompt(role) && role.system_prompt, role.tools.toSorted(), role.mcp_servers])
  return serializePrefix(first) === serializePrefix(second)
}

/** Non-empty `entries` replace all built-in roles. An entry with a built-in name inherits the fields that it omits. */
export function resolveRoles(entries: Record<string, Partial<RoleOptions>>): Role[] {
  const effectiveEntries: Record<string, Partial<RoleOptions>> = Object.keys(entries).length > 0
    ? entries
    : BUILT_IN_ROLES
  return Object.entries(effectiveEntries).map(([name, entry]) => {
    const builtIn = BUILT_IN_ROLES[name]
    const description = entry.description ?? builtIn?.description ?? ''
    return {
      name,
      description,
      examples: entry.examples ?? [],
      system_prompt: entry.system_prompt ?? getDefaultSystemPrompt(name, description),
      route: entry.route ?? 'auto',
      tools: entry.tools ?? [...BUILT_IN_TOOLS],
      mcp_servers: entry.mcp_servers ?? 'all',
      parameters: entry.parameters ?? {},
      enabled: entry.enabled ?? true,
    }
  })
}

export function getEnabledRoles(roles: readonly Role[]): Role[] {
  return roles.filter((role) => role.enabled)
}

/**
 * Returns the role `name` if it is enabled, else `DEFAULT_ROLE`, else the first enabled role. Throws if none is
 * enabled.
 */
export function resolveEnabledRole(roles: readonly Role[], name: string): Role {
  const enabledRoles = getEnabledRoles(roles)
  const role =
    enabledRoles.find((candidate) => candidate.name === name) ??
    enabledRoles.find((candidate) => candidate.name === DEFAULT_ROLE) ??
    enabledRoles[0]
  if (!role) throw new Error(`Cannot resolve role "${name}": no role is enabled.`)
  return role
}
