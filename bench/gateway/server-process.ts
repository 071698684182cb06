import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, writeFileSync } from 'node:fs'
import { Agent, createServer, type IncomingMessage, request } from 'node:http'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import pidusage from 'pidusage'
import { stringify } from 'yaml'
import { JSON_HEADERS, listenOnLoopback } from './http-helpers.ts'

export const TOKEN = `sk-${crypto.randomUUID()}`
const STARTUP_TIMEOUT_MS = 180_000
const REPLY_TIMEOUT_MS = 60_000

export interface LaunchConfig {
  command: string[]
  env?: Record<string, string | undefined>
  /** Sent with every request. */
  headers?: Record<string, string>
}

export interface ServerProcess {
  url: string
  postChatRequest(body: Buffer | string, headers?: Record<string, string>): Promise<IncomingMessage>
  getResourceUsage(): Promise<{ cpuMs: number; megabytes: number }>
  /** Returns the last 2,000 characters of stderr. */
  getStderrTail(): string
  stop(): Promise<void>
}

async function findFreePort(): Promise<number> {
  const server = createServer()
  const { port } = new URL(await listenOnLoopback(server))
  await once(server.close(), 'close')
  return Number(port)
}

// Exit explicitly on a signal, so the `exit` listeners kill the child processes.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130))

/** Spawns a server on a free loopback port and polls until it responds. */
export async function startServerProcess(createLaunchConfig: (port: number) => LaunchConfig): Promise<ServerProcess> {
  const port = await findFreePort()
  const { command, env, headers } = createLaunchConfig(port)
  const [program = '', ...args] = command
  const child = spawn(program, args, { env: { PATH: process.env.PATH, ...env }, stdio: ['ignore', 'ignore', 'pipe'] })
  process.once('exit', () => child.kill())
  const exited = once(child, 'exit')
  let stderrTail = ''
  child.stderr.on('data', (text) => {
    stderrTail = (stderrTail + text).slice(-2000)
  })

  const url = `http://127.0.0.1:${port}`
  const deadline = Date.now() + STARTUP_TIMEOUT_MS
  while (!(await fetch(`${url}/ready`).catch(() => null))) {
    if (child.exitCode !== null || Date.now() > deadline)
      throw new Error(
        `"${command.join(' ')}" exited or did not listen on port ${port} within ${STARTUP_TIMEOUT_MS} ms:\n${stderrTail}`,
      )
    await sleep(200)
  }

  const agent = new Agent({ keepAlive: true, timeout: REPLY_TIMEOUT_MS })
  const defaultHeaders = { ...JSON_HEADERS, authorization: `Bearer ${TOKEN}`, ...headers }
  return {
    url,
    getStderrTail: () => stderrTail,
    postChatRequest: (body, extraHeaders) =>
      new Promise((resolve, reject) => {
        const options = { method: 'POST', agent, headers: { ...defaultHeaders, ...extraHeaders } }
        const clientRequest = request(`${url}/v1/chat/completions`, options, resolve)
        clientRequest.on('timeout', () =>
          clientRequest.destroy(new Error(`${url} sent no data for ${REPLY_TIMEOUT_MS} ms.`)),
        )
        clientRequest.on('error', reject).end(body)
      }),
    async getResourceUsage() {
      const { ctime, memory } = await pidusage(child.pid as number)
      return { cpuMs: ctime, megabytes: memory / 1e6 }
    },
    async stop() {
      agent.destroy()
      child.kill()
      await exited
    },
  }
}

/**
 * Configures `turnout serve` with two tiers across `upstreams`. Their zone is `cloud`, so every request is scanned for
 * sensitive data.
 */
export function prepareTurnout(
  port: number,
  dataDirectory: string,
  upstreams: string[],
  cliPath: string,
  flags: string[] = [],
): LaunchConfig {
  if (!existsSync(cliPath)) throw new Error(`--cli "${cliPath}" does not exist. Run "npm run build".`)
  const endpoints = upstreams.map(
    (url, index) => [`box${index}`, { kind: 'openai', url: `${url}/v1`, zone: 'cloud' }] as const,
  )
  const createTier = (model: string): object => ({ models: endpoints.map(([name]) => `${name}/${model}`) })
  const tiers = { efficient: createTier('fast'), capable: createTier('coding') }
  writeFileSync(join(dataDirectory, 'settings.yaml'), stringify({ endpoints: Object.fromEntries(endpoints), tiers }))
  return {
    command: [process.execPath, ...flags, cliPath, 'serve', '--port', String(port)],
    env: { ...process.env, TURNOUT_HOME: dataDirectory, TURNOUT_TOKEN: TOKEN },
  }
}
