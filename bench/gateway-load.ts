/**
 * Load-tests the gateway with concurrent streams and injected upstream failures.
 * Usage: `node bench/gateway-load.ts [--seconds 300] [--streams 200] [--cli out/main/cli.js]`
 */
import { once } from 'node:events'
import type { ServerResponse } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { createParser } from 'eventsource-parser'
import { createTempDirectory } from '../test/support/temp-directory.ts'
import {
  createModelServer,
  FINAL_EVENTS,
  formatTextEvent,
  JSON_HEADERS,
  listenOnLoopback,
  SSE_HEADERS,
} from './gateway/http-helpers.ts'
import { countLabels, printTable } from './gateway/report.ts'
import { prepareTurnout, startServerProcess } from './gateway/server-process.ts'
import { SyntheticConversation } from './gateway/synthetic-conversation.ts'
import { computePercentile } from './support/statistics.ts'

const CHUNK_COUNT = 20
const CHUNK_INTERVAL_MS = 100
const STEP_COUNT = 10
/** Probability of each failure mode per upstream attempt, and of a client disconnect per call. */
const FAILURE_PROBABILITY = 0.01
const FAILURE_MODES = ['500', '429', 'reset', 'mid_stream_reset', 'unfinished', 'stall'] as const
/**
 * Maximum ratio of median memory in the last quarter to that in the third. Garbage collection variance is well below
 * this.
 */
const MAX_MEMORY_GROWTH = 1.1

const { values: options } = parseArgs({
  options: {
    seconds: { type: 'string', default: '300' },
    streams: { type: 'string', default: '200' },
    cli: { type: 'string', default: join(import.meta.dirname, '../out/main/cli.js') },
  },
})
const [seconds, streamCount] = [Number(options.seconds), Number(options.streams)]
if (!(seconds >= 4 && seconds <= 3600 && streamCount >= 1 && streamCount <= 1000)) {
  throw new Error(
    `Expected --seconds from 4 to 3600 and --streams from 1 to 1000, but got "${options.seconds}" and "${options.streams}".`,
  )
}

/** Maps each in-flight call's id to whether a failure was injected into it. */
const hasFailedByCallId = new Map<number, boolean>()
const counts = {
  total: 0,
  complete: 0,
  recovered: 0,
  reported: 0,
  disconnected: 0,
  lost: 0,
  mismatched: 0,
  injectedFailures: 0,
}
const upstream = { openCount: 0, peakCount: 0 }

const formatChunk = (callId: number, index: number): string => `${callId}:${index} `

async function handleUpstreamRequest(body: Buffer, response: ServerResponse): Promise<void> {
  const callId = Number(/"user":"call-(\d+)"/.exec(body.toString())?.[1])
  const failureMode = FAILURE_MODES[Math.floor(Math.random() / FAILURE_PROBABILITY)]
  if (failureMode) counts.injectedFailures++
  if (failureMode && hasFailedByCallId.has(callId)) hasFailedByCallId.set(callId, true)
  if (failureMode === 'reset') return void response.destroy()
  if (failureMode === '500' || failureMode === '429') {
    return void response.writeHead(Number(failureMode), JSON_HEADERS).end('{"error":{"message":"Injected failure"}}')
  }
  upstream.peakCount = Math.max(upstream.peakCount, ++upstream.openCount)
  response.writeHead(200, SSE_HEADERS).on('close', () => upstream.openCount--)
  for (let index = 0; index < CHUNK_COUNT && !response.destroyed; index++) {
    const midStreamFailure = index === CHUNK_COUNT / 2 && failureMode
    if (midStreamFailure === 'mid_stream_reset') return void response.destroy()
    if (midStreamFailure === 'unfinished') return void response.end()
    response.write(formatTextEvent(formatChunk(callId, index)))
    await sleep(midStreamFailure === 'stall' ? 3000 : CHUNK_INTERVAL_MS)
  }
  response.end(FINAL_EVENTS)
}

/**
 * Sends a request and parses the SSE reply. With `shouldDisconnect`, closes the connection after the first text chunk.
 */
async function receiveReply(body: string, headers: Record<string, string>, shouldDisconnect: boolean) {
  const reply = { text: '', finished: false, error: false, disconnected: false }
  const parser = createParser({
    onEvent({ data }) {
      const event = data === '[DONE]' ? {} : JSON.parse(data)
      reply.text += event.choices?.[0]?.delta?.content ?? ''
      reply.finished ||= Boolean(event.choices?.[0]?.finish_reason)
      reply.error ||= Boolean(event.error)
    },
  })
  try {
    const response = await gateway.postChatRequest(body, headers)
    if (response.statusCode !== 200) return { ...reply, error: Boolean(JSON.parse(await text(response)).error) }
    for await (const chunk of response.setEncoding('utf8')) {
      parser.feed(chunk)
      if (shouldDisconnect && reply.text && !reply.error) return { ...reply, disconnected: true }
    }
  } catch (error) {
    console.error(error)
  }
  return reply
}

async function runCall(conversation: SyntheticConversation, headers: Record<string, string>): Promise<void> {
  const callId = ++counts.total
  hasFailedByCallId.set(callId, false)
  const body = `{"user":"call-${callId}",${conversation.serializeBody().subarray(1)}`
  const reply = await receiveReply(body, headers, Math.random() < FAILURE_PROBABILITY)
  const expected = Array.from({ length: CHUNK_COUNT }, (_, index) => formatChunk(callId, index)).join('')
  const hasFailed = hasFailedByCallId.get(callId)
  hasFailedByCallId.delete(callId)
  if (!expected.startsWith(reply.text)) counts.mismatched++
  else if (reply.disconnected) counts.disconnected++
  else if (reply.finished && reply.text === expected) counts[hasFailed ? 'recovered' : 'complete']++
  else if (reply.error && hasFailed) counts.reported++
  else counts.lost++
}

/** Agents with an odd `index` send `x-session-id`; the gateway identifies the others by their message history. */
async function runAgent(index: number): Promise<void> {
  await sleep((index / streamCount) * CHUNK_COUNT * CHUNK_INTERVAL_MS)
  while (Date.now() < deadline) {
    const conversation = new SyntheticConversation(10_000, true)
    for (let step = 0; step < STEP_COUNT && Date.now() < deadline; step++, conversation.appendToolStep()) {
      await runCall(conversation, index % 2 ? { 'x-session-id': conversation.id } : {})
    }
  }
}

async function sampleMemory(): Promise<number[]> {
  const samples = []
  for (; Date.now() < deadline; await sleep(500)) samples.push((await gateway.getResourceUsage()).megabytes)
  const quarter = samples.length / 4
  return [0, 1, 2, 3].map((index) => computePercentile(samples.slice(index * quarter, (index + 1) * quarter), 0.5))
}

const servers = [createModelServer(handleUpstreamRequest), createModelServer(handleUpstreamRequest)]
const urls = await Promise.all(servers.map((server) => listenOnLoopback(server)))
const dataDirectory = createTempDirectory()
const gateway = await startServerProcess((port) => prepareTurnout(port, dataDirectory, urls, options.cli))
const deadline = Date.now() + seconds * 1000
const [quarterMedians] = await Promise.all([
  sampleMemory(),
  ...Array.from({ length: streamCount }, (_, index) => runAgent(index)),
])
await sleep(500)
const leakedStreamCount = upstream.openCount
await gateway.stop()
await Promise.all(servers.map((server) => once(server.close(), 'close')))

const storedLabels = countLabels(dataDirectory)
const [, , thirdQuarterMb = 0, lastQuarterMb = 0] = quarterMedians
const rows: [string, string | number, boolean?][] = [
  ['Calls', counts.total],
  ['Peak concurrent upstream streams', upstream.peakCount],
  ['Failures injected', counts.injectedFailures],
  ['Complete replies', counts.complete],
  ['Complete replies despite a failure', counts.recovered],
  ['Failures reported to the client as errors', counts.reported],
  ['Client disconnects', counts.disconnected],
  ['Lost replies', counts.lost, counts.lost === 0],
  ['Mismatched replies', counts.mismatched, counts.mismatched === 0],
  ['Leaked upstream streams', leakedStreamCount, leakedStreamCount === 0],
  ['Labels', storedLabels.labelCount, storedLabels.labelCount === counts.total],
  ['Labels without an outcome', storedLabels.missingOutcomeCount, storedLabels.missingOutcomeCount === 0],
  [
    'Median memory in each quarter, MB',
    quarterMedians.map(Math.round).join(', '),
    lastQuarterMb <= MAX_MEMORY_GROWTH * thirdQuarterMb,
  ],
]
console.log(`${streamCount} streams for ${seconds} s:\n`)
printTable(
  ['Metric', 'Value', 'Check'],
  rows.map(([name, value, passed]) => [name, value, passed === undefined ? '' : passed ? 'passed' : 'FAILED']),
)
if (rows.some(([, , passed]) => passed === false)) process.exitCode = 1
