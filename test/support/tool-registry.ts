import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { createMcpHandlers } from '../../src/main/desktop/handlers/mcp.ts'
import { SecretStore } from '../../src/main/settings/secret-store.ts'
import { SettingsFile } from '../../src/main/settings/settings-file.ts'
import { createClarifyTool } from '../../src/main/tools/prompts/clarify-tool.ts'
import { ToolRegistry } from '../../src/main/tools/tool-registry.ts'
import type { Role } from '../../src/shared/routing/roles.ts'
import { createTempDirectory } from './temp-directory.ts'

/** Creates a `ToolRegistry` with no keychain and with its data directory inside the workspace. */
export function openTestToolRegistry(files: Record<string, string | Buffer> = {}, yaml = '') {
  const workspace = createTempDirectory()
  for (const [name, content] of Object.entries({ ...files, 'data/settings.yaml': yaml })) {
    mkdirSync(dirname(join(workspace, name)), { recursive: true })
    writeFileSync(join(workspace, name), content)
  }
  const settings = new SettingsFile(join(workspace, 'data/settings.yaml'))
  const secrets = new SecretStore(() => Promise.reject(new Error('no keychain')))
  const log = { info() {}, warn() {} }
  const toolRegistry = new ToolRegistry({
    settings,
    secrets,
    log,
    dataDirectory: join(workspace, 'data'),
    clarify: createClarifyTool(null as never),
  })
  onTestFinished(() => toolRegistry.close())
  const abortController = new AbortController()
  const listTools = (role = {}, directory: string | null = workspace) =>
    toolRegistry.listToolsForRole(
      { ...(settings.current.roles[0] as Role), ...role },
      directory,
      abortController.signal,
    )
  async function prepareToolCall(name: string, args: Record<string, unknown>) {
    const tool = (await listTools()).tools.find((tool) => tool.name === name)
    if (!tool) throw new Error(`Tool "${name}" is not in the role's tool list.`)
    return tool.prepareCall(args, {
      conversationId: 'c',
      messageId: 'm',
      workspace,
      outputLimit: 2000,
      signal: abortController.signal,
    })
  }
  const runTool = async (name: string, args: Record<string, unknown>) => (await prepareToolCall(name, args)).run()
  const resolvePath = (name: string) => join(workspace, name)
  return {
    toolRegistry,
    abortController,
    listTools,
    prepareToolCall,
    runTool,
    resolvePath,
    handlers: createMcpHandlers({ settings, secrets, toolRegistry }),
  }
}
