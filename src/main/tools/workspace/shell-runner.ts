import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { z } from 'zod'
import type { ToolResult } from '../../../shared/chat/tools.ts'
import { startContainedProcess } from '../../platform/processes/contained-process.ts'
import { findProgram } from '../../platform/processes/find-program.ts'
import { truncateText } from '../../util/text.ts'
import { raceWithAbort, withTimeout } from '../../util/timing.ts'
import { defineTool } from '../define-tool.ts'
import type { Tool, ToolExecutionContext } from '../tool.ts'
import { requireWorkspace } from './paths.ts'

const DEFAULT_TIMEOUT_MS = 120_000
const MAX_TIMEOUT_MS = 3_600_000
/**
 * Bounds the wait for stdout and stderr to close, because an untracked descendant process may keep them open
 * indefinitely.
 */
const DRAIN_TIMEOUT_MS = 500
const RESERVED_STATUS_LENGTH = 100

interface Interpreter {
  name: string
  program: string
  buildArgs(command: string): string[]
}

function findInterpreter(): Interpreter {
  const buildArgs = (command: string): string[] => ['-c', '--', `exec 2>&1; ${command}`]
  if (process.platform !== 'win32') return { name: 'bash', program: findProgram('bash') ?? '/bin/sh', buildArgs }
  // Locate Git Bash explicitly: `bash` on the Windows PATH is WSL, which has a different file system.
  const gitBash = join(findProgram('git') ?? '', '..', '..', 'bin', 'bash.exe')
  if (existsSync(gitBash)) return { name: 'bash', program: gitBash, buildArgs }
  return {
    name: 'PowerShell',
    program: 'powershell.exe',
    buildArgs: (command) => [
      '-NoProfile',
      '-NonInteractive',
      '-Command',
      `[Console]::OutputEncoding = [Text.Encoding]::UTF8; ${command}`,
    ],
  }
}

/** Provides the `bash` tool and tracks its running commands, so that `close` can terminate them. */
export class ShellRunner {
  readonly tool: Tool
  readonly #interpreter = findInterpreter()
  readonly #getEnvironment: () => Promise<NodeJS.ProcessEnv>
  readonly #abortController = new AbortController()
  readonly #activeCalls = new Set<Promise<ToolResult>>()

  constructor(getEnvironment: () => Promise<NodeJS.ProcessEnv>) {
    this.#getEnvironment = getEnvironment
    this.tool = defineTool({
      name: 'bash',
      description: `Run a ${this.#interpreter.name} command in the workspace. It gets no input, and background jobs end with it.`,
      class: 'shell',
      readOnly: false,
      schema: z.object({ command: z.string().min(1), timeout_ms: z.int().min(0).optional() }),
      prepareCall: (args, context) => ({
        approval: { tool: 'bash', args },
        run: () => {
          const call = this.#runCommand(
            args.command,
            Math.min(args.timeout_ms || DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS),
            context,
          )
          this.#activeCalls.add(call)
          return call.finally(() => this.#activeCalls.delete(call))
        },
      }),
    })
  }

  async close(): Promise<void> {
    this.#abortController.abort()
    await Promise.allSettled(this.#activeCalls)
  }

  async #runCommand(command: string, timeoutMs: number, context: ToolExecutionContext): Promise<ToolResult> {
    const signal = AbortSignal.any([context.signal, this.#abortController.signal])
    const cwd = await requireWorkspace(context)
    const env = await raceWithAbort(this.#getEnvironment(), signal).catch(() => undefined)
    if (!env || signal.aborted) return { class: 'shell', outcome: 'stopped', content: '[Stopped before it began.]' }

    const { program, buildArgs } = this.#interpreter
    const { child, terminate } = startContainedProcess(program, buildArgs(command), {
      cwd,
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
    })
    const maxOutputLength = context.outputLimit - RESERVED_STATUS_LENGTH
    let [head, tail] = ['', '']
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => {
        if (head.length <= maxOutputLength) head += text
        else tail = (tail + text).slice(-maxOutputLength)
      })
    }
    const drained = new Promise((resolve) => child.once('close', resolve))
    let exit: unknown[] | undefined
    try {
      exit = await withTimeout(timeoutMs, once(child, 'exit', { signal }))
    } catch (error) {
      if (!signal.aborted) throw error
    } finally {
      await terminate()
      await withTimeout(DRAIN_TIMEOUT_MS, drained)
      child.stdout?.destroy()
      child.stderr?.destroy()
    }

    const output = stripVTControlCharacters(truncateText(head + tail, maxOutputLength)).trimEnd()
    const createResult = (status: string, outcome: ToolResult['outcome']): ToolResult => ({
      class: 'shell',
      outcome,
      content: `${output && `${output}\n`}[${status}]`,
      ...(head.length > maxOutputLength && { truncated: true }),
    })
    if (!exit && signal.aborted) return createResult('Stopped.', 'stopped')
    if (!exit) return createResult(`Timed out after ${timeoutMs} ms. If it needs longer, raise timeout_ms.`, 'error')
    const { exitCode, signalCode } = child
    if (exitCode === null) return createResult(`Ended by ${signalCode}.`, 'error')
    return { ...createResult(`Exit code ${exitCode}`, exitCode === 0 ? 'ok' : 'error'), exitCode }
  }
}
