import { isDeepStrictEqual } from 'node:util'
import type { McpState } from '../../../shared/chat/mcp.ts'
import { Emitter } from '../../../shared/util/emitter.ts'
import type { SettingsFile } from '../../settings/settings-file.ts'
import { raceWithAbort, withTimeout } from '../../util/timing.ts'
import type { AvailableTools } from '../tool.ts'
import { McpServer, type McpServerDependencies } from './mcp-server.ts'
import { createRemoteTool } from './remote-tool.ts'

/** Measured from `connectStartedAt`, so that a slow server delays only one turn. */
const TURN_CONNECT_TIMEOUT_MS = 10_000
/** Minimum delay before retrying a server that has never connected. The retry does not block turns. */
const RETRY_DELAY_MS = 30_000

/** Maintains one `McpServer` for each entry of `mcp_servers` in settings.yaml. */
export class McpServerRegistry {
  readonly changes = new Emitter<McpState>()
  readonly #dependencies: McpServerDependencies & { settings: SettingsFile }
  readonly #servers = new Map<string, McpServer>()
  readonly #nonBlockingServers = new WeakSet<McpServer>()
  readonly #unsubscribe: () => void
  #pendingShutdown: Promise<unknown> = Promise.resolve()
  #isClosed = false

  constructor(dependencies: McpServerDependencies & { settings: SettingsFile }) {
    this.#dependencies = dependencies
    this.#unsubscribe = dependencies.settings.changes.subscribe(() => this.#syncWithSettings())
    this.#syncWithSettings()
  }

  get state(): McpState {
    const servers = this.#listSortedServers().map(({ name, settings, status, error, tools }) => ({
      name,
      settings,
      status,
      error,
      tools: tools.map((tool) => ({ name: tool.name, description: tool.description ?? '' })),
    }))
    return { servers }
  }

  /** Connects every server whose status is `idle`. */
  start(): void {
    for (const server of this.#servers.values()) if (server.status === 'idle') void server.connect()
  }

  async reconnect(name: string): Promise<void> {
    this.#removeServer(name)
    await this.#pendingShutdown
    this.#syncWithSettings()
    void this.#servers.get(name)?.connect()
  }

  async listTools(selectedServers: 'all' | string[], signal: AbortSignal): Promise<AvailableTools> {
    const servers = this.#listSortedServers().filter(
      ({ name, status }) => status !== 'off' && (selectedServers === 'all' || selectedServers.includes(name)),
    )
    await raceWithAbort(Promise.all(servers.map((server) => this.#waitForServer(server))), signal).catch(() => {})
    const available: AvailableTools = { tools: [], errorMessages: [] }
    for (const { name, status, error, tools } of servers) {
      if (status === 'ready')
        available.tools.push(...tools.map((tool) => createRemoteTool(name, tool, () => this.#servers.get(name))))
      else
        available.errorMessages.push(
          `The MCP server ${name} is left out: ${error?.split('\n')[0] ?? 'it is still starting.'}`,
        )
    }
    return available
  }

  async close(): Promise<void> {
    this.#unsubscribe()
    this.#isClosed = true
    for (const name of this.#servers.keys()) this.#removeServer(name)
    await this.#pendingShutdown
  }

  async #waitForServer(server: McpServer): Promise<void> {
    if (server.status === 'failed' && server.tools.length === 0) {
      if (Date.now() - server.connectStartedAt > RETRY_DELAY_MS) void server.connect()
      this.#nonBlockingServers.add(server)
    } else if (!this.#nonBlockingServers.has(server) || server.tools.length > 0) {
      const attempt = server.connect()
      await withTimeout(Math.max(0, server.connectStartedAt + TURN_CONNECT_TIMEOUT_MS - Date.now()), attempt)
    }
  }

  #listSortedServers(): McpServer[] {
    return [...this.#servers.values()].sort((a, b) => (a.name < b.name ? -1 : 1))
  }

  #syncWithSettings(): void {
    if (this.#isClosed) return
    const configured = new Map(Object.entries(this.#dependencies.settings.current.mcp_servers))
    const emitChange = (): void => this.changes.emit(this.state)
    for (const [name, server] of this.#servers)
      if (!isDeepStrictEqual(server.settings, configured.get(name))) this.#removeServer(name)
    for (const [name, settings] of configured) {
      if (!this.#servers.has(name))
        this.#servers.set(name, new McpServer(name, settings, this.#dependencies, emitChange))
    }
    emitChange()
  }

  #removeServer(name: string): void {
    this.#pendingShutdown = Promise.all([this.#pendingShutdown, this.#servers.get(name)?.close()])
    this.#servers.delete(name)
  }
}
