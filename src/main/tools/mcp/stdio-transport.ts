import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client'
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio'
import { expandTilde } from '../../platform/data-paths.ts'
import { type ContainedProcess, startContainedProcess } from '../../platform/processes/contained-process.ts'
import { withTimeout } from '../../util/timing.ts'

const MAX_STDERR_LENGTH = 4000
const EXIT_TIMEOUT_MS = 300

export interface StdioLaunchOptions {
  command: string
  args: string[]
  cwd: string | undefined
  env: Record<string, string>
}

/**
 * A stdio transport that terminates the whole process tree. The library's transport kills only the direct child, but
 * `npx` and `uvx` run the server as a grandchild.
 */
export class StdioTransport implements Transport {
  onclose: Transport['onclose']
  onerror: Transport['onerror']
  onmessage: Transport['onmessage']
  /** The last `MAX_STDERR_LENGTH` characters of the server's stderr. */
  stderrTail = ''
  readonly #launchOptions: StdioLaunchOptions
  #serverProcess: ContainedProcess | undefined
  #closePromise: Promise<void> | undefined

  constructor(launchOptions: StdioLaunchOptions) {
    this.#launchOptions = launchOptions
  }

  async start(): Promise<void> {
    const { command, args, env } = this.#launchOptions
    const cwd = expandTilde(this.#launchOptions.cwd ?? '~')
    if (this.#closePromise) throw new Error(`The transport was closed before "${command}" started.`)
    if (!existsSync(cwd)) throw new Error(`The working directory (cwd) "${cwd}" does not exist.`)
    this.#serverProcess = startContainedProcess(expandTilde(command), args.map(expandTilde), {
      cwd,
      env: { ...getDefaultEnvironment(), ...env },
    })
    const { child } = this.#serverProcess
    const buffer = new ReadBuffer()
    child.stdout?.on('data', (chunk: Buffer) => {
      try {
        buffer.append(chunk)
      } catch (error) {
        this.stderrTail = String(error)
        void this.close()
      }
      this.#dispatchMessages(buffer)
    })
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.stderrTail = (this.stderrTail + text).slice(-MAX_STDERR_LENGTH)
    })
    child.stdin?.on('error', (error) => this.onerror?.(error))
    child.on('error', () => this.close()).on('exit', () => this.close())
    await once(child, 'spawn').catch((error: NodeJS.ErrnoException) => {
      throw error.code === 'ENOENT'
        ? new Error(`The command ${command} was not found. Install it, or use its absolute path.`)
        : error
    })
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#serverProcess?.child.stdin?.write(serializeMessage(message))
  }

  close(): Promise<void> {
    this.#closePromise ??= this.#terminateProcess()
    return this.#closePromise
  }

  async #terminateProcess(): Promise<void> {
    const child = this.#serverProcess?.child
    // Closing stdin is the MCP shutdown request, and the only one that propagates to a server in a container.
    child?.stdin?.end()
    if (child && process.platform !== 'win32')
      await withTimeout(EXIT_TIMEOUT_MS, new Promise((resolve) => child.once('close', resolve)))
    await this.#serverProcess?.terminate()
    child?.stdout?.destroy()
    child?.stderr?.destroy()
    this.onclose?.()
  }

  #dispatchMessages(buffer: ReadBuffer): void {
    for (;;) {
      try {
        const message = buffer.readMessage()
        if (!message) return
        this.onmessage?.(message)
      } catch (error) {
        this.onerror?.(error as Error)
      }
    }
  }
}
