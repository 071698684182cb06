import type { CallToolResult, Tool as RemoteTool } from '@modelcontextprotocol/client'
import type { McpServerSettings, McpServerState } from '../../../shared/chat/mcp.ts'
import { listMcpSecrets } from '../../../shared/chat/mcp-secrets.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import type { Logger } from '../../platform/logger.ts'
import type { SecretStore } from '../../settings/secret-store.ts'
import { raceWithAbort } from '../../util/timing.ts'
import { ToolError } from '../tool.ts'
import type { McpConnection } from './mcp-connection.ts'
import { readMcpSecrets } from './secrets.ts'

/** Allows time for `npx` or `uvx` to download the server on first run. */
const CONNECT_TIMEOUT_MS = 120_000
/** Reset by each progress notification. */
const CALL_IDLE_TIMEOUT_MS = 300_000

export interface McpServerDependencies {
  secrets: SecretStore
  log: Logger
  getSearchPath(): Promise<string>
}

/**
 * Manages the connection to one MCP server with immutable `settings`. Connects on demand and reconnects after a
 * failure.
 */
export class McpServer {
  readonly name: string
  readonly settings: McpServerSettings
  /** Retained after a disconnect, so that the tool list is stable during an agent run. */
  tools: RemoteTool[] = []
  status: McpServerState['status']
  error: string | null = null
  /** Start of the most recent connection attempt, in epoch milliseconds. */
  connectStartedAt = 0
  readonly #dependencies: McpServerDependencies
  readonly #onChange: () => void
  readonly #abortController = new AbortController()
  #connection: McpConnection | null = null
  #connectAttempt: Promise<void> = Promise.resolve()
  #pendingDisconnect: Promise<unknown> = Promise.resolve()

  constructor(name: string, settings: McpServerSettings, dependencies: McpServerDependencies, onChange: () => void) {
    this.name = name
    this.settings = settings
    this.status = settings.enabled ? 'idle' : 'off'
    this.#dependencies = dependencies
    this.#onChange = onChange
  }

  /** Resolves once `status` is `ready` or `failed`; a connection error does not reject. */
  connect(): Promise<void> {
    if (this.status === 'idle' || this.status === 'failed') {
      this.connectStartedAt = Date.now()
      this.#setStatus('connecting')
      this.#connectAttempt = this.#openConnection()
    }
    return this.#connectAttempt
  }

  async callTool(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    await raceWithAbort(this.connect(), signal)
    const connection = this.#connection
    if (!connection)
      throw new ToolError(`The MCP server ${this.name} is not available. ${this.error ?? 'It was turned off.'}`)
    try {
      const options = { signal, timeout: CALL_IDLE_TIMEOUT_MS, resetTimeoutOnProgress: true, onprogress: () => {} }
      return await connection.client.callTool({ name, arguments: args }, options)
    } catch (error) {
      // Do not retry automatically: the server may already have executed the call.
      if (!signal.aborted && connection.isConnectionError(error))
        this.#handleConnectionLoss(connection, connection.formatError(error))
      const retryHint = this.#connection === connection ? '' : ' Another call will reconnect.'
      throw new ToolError(`The MCP server ${this.name} failed: ${connection.formatError(error)}.${retryHint}`)
    }
  }

  async close(): Promise<void> {
    this.status = 'off'
    this.#abortController.abort()
    this.#closeConnection()
    await this.#connectAttempt
    await this.#pendingDisconnect
  }

  async #openConnection(): Promise<void> {
    const { signal } = this.#abortController
    const { secrets, getSearchPath } = this.#dependencies
    let connection: McpConnection | undefined
    try {
      const prerequisites = Promise.all([
        import('./mcp-connection.ts'),
        readMcpSecrets(secrets, listMcpSecrets(this.name, this.settings)),
        this.settings.url ? '' : getSearchPath(),
        this.#pendingDisconnect,
      ])
      const [{ McpConnection }, secretValues, searchPath] = await raceWithAbort(prerequisites, signal)
      signal.throwIfAborted()
      const newConnection = new McpConnection(this.settings, secretValues, searchPath)
      this.#connection = connection = newConnection
      const timeoutSignal = AbortSignal.any([signal, AbortSignal.timeout(CONNECT_TIMEOUT_MS)])
      await raceWithAbort(
        newConnection.client.connect(newConnection.transport, { timeout: CONNECT_TIMEOUT_MS }),
        timeoutSignal,
      )
      await raceWithAbort(this.#refreshTools(newConnection), timeoutSignal)
      newConnection.client.onclose = () =>
        this.#handleConnectionLoss(newConnection, 'The connection closed. It is reopened on the next use.')
      newConnection.client.setNotificationHandler('notifications/tools/list_changed', () =>
        this.#refreshTools(newConnection).then(this.#onChange, () => {}),
      )
      this.#setStatus('ready')
    } catch (error) {
      if (connection) this.#handleConnectionLoss(connection, connection.formatError(error))
      else this.#setStatus('failed', getErrorMessage(error))
    }
  }

  async #refreshTools({ client }: McpConnection): Promise<void> {
    const listedTools = client.getServerCapabilities()?.tools ? (await client.listTools()).tools : []
    const toolsByName = new Map(listedTools.map((tool) => [tool.name, tool]))
    this.tools = [...toolsByName.values()].sort((a, b) => (a.name < b.name ? -1 : 1))
  }

  #handleConnectionLoss(connection: McpConnection, reason: string): void {
    if (this.#connection !== connection) return
    this.#closeConnection()
    this.#dependencies.log.warn(`The connection to MCP server "${this.name}" failed or closed.`)
    this.#setStatus('failed', `${reason}\n${connection.stderrTail}`.trim())
  }

  #closeConnection(): void {
    const connection = this.#connection
    this.#connection = null
    this.#pendingDisconnect = Promise.allSettled([this.#pendingDisconnect, connection?.transport.close()])
  }

  #setStatus(status: McpServerState['status'], error: string | null = null): void {
    if (this.#abortController.signal.aborted) return
    this.status = status
    this.error = error
    this.#onChange()
  }
}
