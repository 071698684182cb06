/**
 * Compares the gateway's latency overhead with other proxies. Usage: `node bench/gateway.ts [OPTIONS]`. Options:
 * `--peers bare,switchyard,litellm,portkey`, `--sizes 10,100,1000` (KB), `--requests 500` (per size), `--seconds 5`
 * (throughput test duration), `--stream`, `--session-header`, `--packages .cache/peers`, `--cli out/main/cli.js`,
 * `--profile DIRECTORY` (writes a CPU profile of Turnout).
 */
import { cpus } from 'node:os'
import { join, resolve } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { createTempDirectory } from '../test/support/temp-directory.ts'
import { type PeerOptions, prepareLiteLlm, preparePortkey, prepareSwitchyard } from './gateway/peer-proxies.ts'
import { countLabels, printTable } from './gateway/report.ts'
import { type LaunchConfig, prepareTurnout, type ServerProcess, startServerProcess } from './gateway/server-process.ts'
import { SyntheticConversation } from './gateway/synthetic-conversation.ts'
import { computePercentile } from './support/statistics.ts'

/** Number of requests after a conversation's first. Each appends one tool step. */
const STEP_COUNT = 10
const WARM_UP_CONVERSATIONS = 5
const CONNECTION_COUNT = 8
/** Delay between requests, so one proxy's post-response work is not attributed to the next. */
const COOLDOWN_MS = 3

const { values: options } = parseArgs({
  options: {
    peers: { type: 'string' },
    sizes: { type: 'string', default: '10,100,1000' },
    requests: { type: 'string', default: '500' },
    seconds: { type: 'string', default: '5' },
    stream: { type: 'boolean', default: false },
    'session-header': { type: 'boolean', default: false },
    packages: { type: 'string', default: join(import.meta.dirname, '../.cache/peers') },
    cli: { type: 'string', default: join(import.meta.dirname, '../out/main/cli.js') },
    profile: { type: 'string' },
  },
})

interface Target {
  name: string
  server: ServerProcess
  callCount: number
}

function createScriptLaunchConfig(name: string, ...args: (string | number)[]): LaunchConfig {
  return { command: [process.execPath, join(import.meta.dirname, 'gateway', name), ...args.map(String)] }
}

const PEERS: Record<string, { name: string; createLaunchConfig(peerOptions: PeerOptions): LaunchConfig }> = {
  bare: {
    name: 'Bare Node proxy',
    createLaunchConfig: ({ port, upstream }) => createScriptLaunchConfig('bare-proxy.ts', port, upstream),
  },
  switchyard: { name: 'Switchyard', createLaunchConfig: prepareSwitchyard },
  litellm: { name: 'LiteLLM', createLaunchConfig: prepareLiteLlm },
  portkey: { name: 'Portkey', createLaunchConfig: preparePortkey },
}

/** Returns the ms to the reply's last byte. Throws unless the upstream received over 90% of `body.length` bytes. */
async function measureRequest(target: Target, sessionId: string, body: Buffer): Promise<number> {
  const startTime = performance.now()
  const response = await target.server.postChatRequest(
    body,
    options['session-header'] ? { 'x-session-id': sessionId } : {},
  )
  const reply = await text(response)
  const elapsedMs = performance.now() - startTime
  if (!(Number(/Received (\d+) bytes/.exec(reply)?.[1]) > 0.9 * body.length)) {
    throw new Error(
      `Expected the upstream's byte count from ${target.name}, but got HTTP ${response.statusCode}: ${reply.slice(0, 500)}`,
    )
  }
  target.callCount++
  return elapsedMs
}

function* generateRequests(
  byteCount: number,
  conversationCount: number,
): Generator<{ sessionId: string; body: Buffer; isCold: boolean }> {
  for (let index = 0; index < conversationCount; index++) {
    const conversation = new SyntheticConversation(byteCount, options.stream)
    for (let step = 0; step <= STEP_COUNT; step++, conversation.appendToolStep()) {
      yield { sessionId: conversation.id, body: conversation.serializeBody(), isCold: step === 0 }
    }
  }
}

/** Sends each request to all `targets` in random order, so background noise affects them equally. */
async function measureLatencies(targets: Target[], byteCount: number, conversationCount: number) {
  const rows = targets.map((target) => ({ target, cold: [] as number[], warm: [] as number[], sortKey: 0 }))
  for (const { sessionId, body, isCold } of generateRequests(byteCount, conversationCount)) {
    for (const row of rows) row.sortKey = Math.random()
    for (const row of rows.toSorted((a, b) => a.sortKey - b.sortKey)) {
      row[isCold ? 'cold' : 'warm'].push(await measureRequest(row.target, sessionId, body))
      await sleep(COOLDOWN_MS)
    }
  }
  return rows
}

async function measureThroughput(target: Target, byteCount: number): Promise<string[]> {
  const [initialUsage, initialCallCount, startTime] = [
    await target.server.getResourceUsage(),
    target.callCount,
    performance.now(),
  ]
  const runAgent = async (): Promise<void> => {
    for (const { sessionId, body } of generateRequests(byteCount, Number.POSITIVE_INFINITY)) {
      await measureRequest(target, sessionId, body)
      if (performance.now() - startTime > Number(options.seconds) * 1000) return
    }
  }
  await Promise.all(Array.from({ length: CONNECTION_COUNT }, runAgent))
  const [callCount, seconds] = [target.callCount - initialCallCount, (performance.now() - startTime) / 1000]
  const { cpuMs, megabytes } = await target.server.getResourceUsage()
  return [(callCount / seconds).toFixed(0), ((cpuMs - initialUsage.cpuMs) / callCount).toFixed(1), megabytes.toFixed(0)]
}

/**
 * Prints the table for one request size and returns each target's median overhead in ms. `targets[0]` must be the
 * upstream.
 */
async function measureRequestSize(targets: Target[], kilobytes: number): Promise<Record<string, number>> {
  await measureLatencies(targets, kilobytes * 1000, WARM_UP_CONVERSATIONS)
  const rows = await measureLatencies(targets, kilobytes * 1000, Math.ceil(Number(options.requests) / STEP_COUNT))
  const directMedianMs = computePercentile(rows[0]?.warm ?? [], 0.5)
  const table = []
  for (const { target, cold, warm } of rows) {
    const overheadMs = [computePercentile(warm, 0.5), computePercentile(warm, 0.99), computePercentile(cold, 0.5)].map(
      (ms) => ms - directMedianMs,
    )
    table.push([
      target.name,
      ...overheadMs.map((ms) => ms.toFixed(2)),
      ...(await measureThroughput(target, kilobytes * 1000)),
    ])
  }
  console.log(`${kilobytes} KB, added to a direct call's median of ${directMedianMs.toFixed(2)} ms:\n`)
  printTable(['Through', 'p50, ms', 'p99, ms', 'Cold p50, ms', 'Requests/s', 'CPU ms/request', 'Memory, MB'], table)
  return Object.fromEntries(
    rows.map(({ target, warm }) => [target.name, computePercentile(warm, 0.5) - directMedianMs]),
  )
}

function formatRatioRow(kilobytes: number, overheadMs: Record<string, number>): string[] {
  const formatRatio = (goal: number | null, ...names: string[]): string => {
    const best = Math.min(...names.flatMap((name) => overheadMs[name] ?? []))
    if (!Number.isFinite(best)) return 'not run'
    const ratio = (overheadMs.Turnout as number) / best
    return `${ratio.toFixed(2)}×${goal === null ? '' : ` (goal ${goal}×: ${ratio <= goal ? 'met' : 'missed'})`}`
  }
  const isLarge = kilobytes >= 1000
  return [
    `${kilobytes} KB`,
    formatRatio(0.5, 'LiteLLM', 'Portkey'),
    formatRatio(isLarge ? 1 : 1.5, 'Bare Node proxy'),
    formatRatio(isLarge ? 0.5 : null, 'Switchyard'),
  ]
}

// Portkey 1.15.2 fails on streaming requests.
const supportedPeers = Object.keys(PEERS).filter((key) => !options.stream || key !== 'portkey')
const peers = (options.peers?.split(',').filter(Boolean) ?? supportedPeers).map((key) => {
  const peer = PEERS[key]
  if (!peer) throw new Error(`--peers: expected one of ${Object.keys(PEERS).join(', ')}, but got "${key}".`)
  return peer
})
const sizes = options.sizes.split(',').map(Number)
if (![...sizes, Number(options.requests), Number(options.seconds)].every((value) => value > 0)) {
  throw new Error(
    `Expected positive numbers, but got --sizes ${options.sizes}, --requests ${options.requests} and --seconds ${options.seconds}.`,
  )
}

const dataDirectory = createTempDirectory()
const upstream = await startServerProcess((port) => createScriptLaunchConfig('upstream.ts', port))
const flags = options.profile ? ['--cpu-prof', `--cpu-prof-dir=${options.profile}`] : []
const gateway = await startServerProcess((port) =>
  prepareTurnout(port, dataDirectory, [upstream.url], options.cli, flags),
)
const turnoutTarget = { name: 'Turnout', server: gateway, callCount: 0 }
const targets: Target[] = [{ name: 'Nothing (the upstream)', server: upstream, callCount: 0 }, turnoutTarget]
for (const { name, createLaunchConfig } of peers) {
  const peerOptions = {
    upstream: upstream.url,
    packageDirectory: resolve(options.packages),
    tempDirectory: createTempDirectory(),
  }
  targets.push({
    name,
    server: await startServerProcess((port) => createLaunchConfig({ ...peerOptions, port })),
    callCount: 0,
  })
}

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}\n`)
const summary = []
for (const size of sizes) summary.push(formatRatioRow(size, await measureRequestSize(targets, size)))
console.log("Turnout's added median, as a multiple of:\n")
printTable(['Size', 'The faster of LiteLLM and Portkey', 'The bare proxy', 'Switchyard'], summary)

await Promise.all(targets.map(({ server }) => server.stop()))
const { labelCount } = countLabels(dataDirectory)
console.log(`Turnout stored ${labelCount} labels for ${turnoutTarget.callCount} calls.`)
if (gateway.getStderrTail()) console.log(`Turnout stderr:\n${gateway.getStderrTail()}`)
if (labelCount !== turnoutTarget.callCount) process.exitCode = 1
