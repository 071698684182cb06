import {
  type McpDraft,
  type McpSaveResult,
  type McpServerSettings,
  mcpNameSchema,
  mcpServerSchema,
} from '../../../shared/chat/mcp.ts'
import { listMcpSecrets } from '../../../shared/chat/mcp-secrets.ts'
import type { SecretStore } from '../../settings/secret-store.ts'
import type { SettingsFile } from '../../settings/settings-file.ts'

interface McpEditDependencies {
  settings: SettingsFile
  secrets: SecretStore
}

export function getMcpServerSettings({ current }: SettingsFile, name: string): McpServerSettings {
  const server = Object.hasOwn(current.mcp_servers, name) && current.mcp_servers[name]
  if (!server) throw new Error(`mcp_servers has no server named "${name}".`)
  return server
}

function parseDraft({ name, env, headers, ...fields }: McpDraft): McpServerSettings {
  const secretNames = fields.url ? { headers: Object.keys(headers) } : { env: Object.keys(env) }
  const parsed = mcpServerSchema.safeParse({ ...fields, ...secretNames })
  const issue = mcpNameSchema.safeParse(name).error?.issues[0] ?? parsed.error?.issues[0]
  if (issue || !parsed.data) throw new Error([name, issue?.path[0], issue?.message].filter(Boolean).join(': '))
  return parsed.data
}

function omitDefaults(server: McpServerSettings): object {
  const isNonDefault = (value: unknown): boolean =>
    Array.isArray(value) ? value.length > 0 : value !== undefined && value !== true
  return Object.fromEntries(Object.entries(server).filter(([, value]) => isNonDefault(value)))
}

/**
 * Saves all `drafts` to settings.yaml atomically. Only secret names are written there; their values go to the secret
 * store.
 */
export async function saveMcpServers(
  { settings, secrets }: McpEditDependencies,
  drafts: McpDraft[],
  isEditing: boolean,
): Promise<McpSaveResult> {
  const servers = drafts.map((draft) => {
    const { name } = draft
    if (!isEditing && Object.hasOwn(settings.current.mcp_servers, name)) {
      throw new Error(`An MCP server named "${name}" already exists. Edit it, or use a different name.`)
    }
    const previousSecrets = isEditing ? listMcpSecrets(name, getMcpServerSettings(settings, name)) : []
    return { name, previousSecrets, server: parseDraft(draft), values: draft.url ? draft.headers : draft.env }
  })
  settings.applyEdits(servers.map(({ name, server }) => ({ path: ['mcp_servers', name], value: omitDefaults(server) })))

  const secretWrites: Promise<boolean>[] = []
  for (const { name, previousSecrets, server, values } of servers) {
    const currentSecrets = listMcpSecrets(name, server)
    for (const { key, account } of currentSecrets)
      if (values[key]) secretWrites.push(secrets.writeSecret(account, values[key]))
    for (const { account } of previousSecrets)
      if (!currentSecrets.some((secret) => secret.account === account)) void secrets.writeSecret(account, null)
  }
  return { hasUnpersistedSecrets: (await Promise.all(secretWrites)).includes(false) }
}

export async function removeMcpServer({ settings, secrets }: McpEditDependencies, name: string): Promise<void> {
  const server = getMcpServerSettings(settings, name)
  settings.applyEdits([{ path: ['mcp_servers', name] }])
  await Promise.all(listMcpSecrets(name, server).map(({ account }) => secrets.writeSecret(account, null)))
}
