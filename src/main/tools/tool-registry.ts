import type { Role } from '../../shared/routing/roles.ts'
import type { Logger } from '../platform/logger.ts'
import { buildCommandEnvironment } from '../platform/processes/command-environment.ts'
import { resolveLoginPath } from '../platform/processes/login-path.ts'
import type { SecretStore } from '../settings/secret-store.ts'
import type { SettingsFile } from '../settings/settings-file.ts'
import { McpServerRegistry } from './mcp/mcp-server-registry.ts'
import type { AvailableTools, Tool } from './tool.ts'
import { createReadTool } from './workspace/read-tool.ts'
import { createGlobTool, createGrepTool } from './workspace/search-tools.ts'
import { ShellRunner } from './workspace/shell-runner.ts'
import { createEditTool, createWriteTool } from './workspace/write-tools.ts'

interface ToolRegistryDependencies {
  settings: SettingsFile
  secrets: SecretStore
  log: Logger
  dataDirectory: string
  clarify: Tool
}

/** Owns the built-in tools and the MCP servers. */
export class ToolRegistry {
  readonly mcp: McpServerRegistry
  readonly #shell: ShellRunner
  readonly #clarifyTool: Tool
  readonly #workspaceTools: Tool[]

  constructor({ settings, secrets, log, dataDirectory, clarify }: ToolRegistryDependencies) {
    let searchPath: Promise<string> | undefined
    const getSearchPath = (): Promise<string> => (searchPath ??= resolveLoginPath())
    this.mcp = new McpServerRegistry({ settings, secrets, log, getSearchPath })
    this.#shell = new ShellRunner(async () => buildCommandEnvironment(settings.current, await getSearchPath()))
    this.#clarifyTool = clarify
    const fileTools = [createReadTool, createWriteTool, createEditTool, createGlobTool, createGrepTool].map(
      (createTool) => createTool(dataDirectory),
    )
    this.#workspaceTools = [...fileTools, this.#shell.tool]
  }

  /**
   * Returns the tools enabled for `role` in a deterministic order, because tool definitions are part of the cached
   * prompt prefix.
   */
  async listToolsForRole(role: Role, workspace: string | null, signal: AbortSignal): Promise<AvailableTools> {
    const enabledNames = new Set<string>(role.tools)
    const builtInTools = [...(workspace ? this.#workspaceTools : []), this.#clarifyTool].filter(({ name }) =>
      enabledNames.has(name),
    )
    const { tools, errorMessages } = await this.mcp.listTools(role.mcp_servers, signal)
    return { tools: [...builtInTools, ...tools], errorMessages }
  }

  async close(): Promise<void> {
    await Promise.all([this.#shell.close(), this.mcp.close()])
  }
}
