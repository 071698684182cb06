import type { McpDraft, McpSaveResult } from '../../../shared/chat/mcp.ts'
import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { mcpRequests } from '../../../shared/ipc/mcp.ts'
import type { SecretStore } from '../../settings/secret-store.ts'
import type { SettingsFile } from '../../settings/settings-file.ts'
import { parseMcpConfig } from '../../tools/mcp/parse-config.ts'
import { getMcpServerSettings, removeMcpServer, saveMcpServers } from '../../tools/mcp/server-edits.ts'
import type { ToolRegistry } from '../../tools/tool-registry.ts'

interface McpHandlerDependencies {
  settings: SettingsFile
  secrets: SecretStore
  toolRegistry: ToolRegistry
}

export function createMcpHandlers(dependencies: McpHandlerDependencies): RequestHandlers<typeof mcpRequests> {
  const { settings, toolRegistry } = dependencies

  async function saveAndReconnectServers(drafts: McpDraft[], editing: boolean): Promise<McpSaveResult> {
    const saveResult = await saveMcpServers(dependencies, drafts, editing)
    await Promise.all(drafts.map(({ name }) => toolRegistry.mcp.reconnect(name)))
    return saveResult
  }

  return {
    'mcp.get': () => toolRegistry.mcp.state,
    'mcp.start': () => toolRegistry.mcp.start(),
    'mcp.save': ({ draft, editing }) => saveAndReconnectServers([draft], editing),
    'mcp.paste': ({ text }) => saveAndReconnectServers(parseMcpConfig(text), false),
    'mcp.toggle': ({ name, enabled }) => {
      getMcpServerSettings(settings, name)
      settings.applyEdits([{ path: ['mcp_servers', name, 'enabled'], value: enabled }])
      return toolRegistry.mcp.reconnect(name)
    },
    'mcp.reconnect': ({ name }) => toolRegistry.mcp.reconnect(name),
    'mcp.remove': ({ name }) => removeMcpServer(dependencies, name),
  }
}
