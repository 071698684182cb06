/**
 * Compares the packaged app with an empty Electron + React window. Linux only. COMMAND overrides the executable.
 * Usage: `npm run package && xvfb-run -a node bench/app.ts [COMMAND...]`
 */
import { execFileSync } from 'node:child_process'
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { build } from 'vite'
import { findElectron, projectRoot } from '../scripts/setup/locate.js'
import { populateLargeProfile } from '../test/support/fixtures/large-profile.ts'
import { startScriptedServer } from '../test/support/scripted-server.ts'
import {
  measureLongConversationOpen,
  measureLongTasks,
  measureTurnLatency,
  measureTypingLatency,
  startNewConversation,
} from './app/chat-measurements.ts'
import { openMeasuredWindow } from './app/measured-window.ts'
import { computePercentile } from './support/statistics.ts'

const STARTUP_COUNT = 9
/** Exceeds the workers' idle timeout, so they exit before memory is measured. */
const IDLE_WAIT_MS = 40_000

const computeMedian = (values: number[]): number => computePercentile(values, 0.5)
const formatMs = (value: number): string => `${value.toFixed(0)} ms`

async function collectSamples(sampleCount: number, takeSample: () => Promise<number>): Promise<number[]> {
  const values: number[] = []
  while (values.length < sampleCount) values.push(await takeSample())
  return values
}

function printRow(name: string, result: string, target: string, isTargetMet: boolean): void {
  console.log(`| ${name} | ${result} | ${target} | ${isTargetMet ? 'yes' : 'no'} |`)
}

function printRatioRow(name: string, unit: string, value: number, baseline: number, limit: number): void {
  const result = `${value.toFixed(0)} ${unit} against ${baseline.toFixed(0)} ${unit}: ${(value / baseline).toFixed(2)}×`
  printRow(name, result, `≤ ${limit}×`, value <= limit * baseline)
}

function printDurationRow(name: string, values: number[], limit: number): void {
  printRow(
    name,
    `${formatMs(computeMedian(values))} (slowest ${formatMs(Math.max(...values))})`,
    `≤ ${formatMs(limit)}`,
    computeMedian(values) <= limit,
  )
}

function measureNodeRun(...args: string[]): number {
  const startTime = performance.now()
  execFileSync(process.execPath, args)
  return performance.now() - startTime
}

async function buildBaselineApp(outputDirectory: string): Promise<string[]> {
  const sourceDirectory = join(import.meta.dirname, 'app/empty')
  await build({
    root: sourceDirectory,
    base: './',
    configFile: false,
    logLevel: 'error',
    build: { outDir: outputDirectory },
  })
  copyFileSync(join(sourceDirectory, 'main.js'), join(outputDirectory, 'main.js'))
  writeFileSync(join(outputDirectory, 'package.json'), '{ "name": "empty", "type": "module", "main": "main.js" }')
  return [findElectron() ?? 'electron', outputDirectory]
}

const dataDirectory = mkdtempSync(join(tmpdir(), 'turnout-bench-'))
process.on('exit', () => rmSync(dataDirectory, { recursive: true, force: true }))
process.on('SIGINT', () => process.exit(1)).on('SIGTERM', () => process.exit(1))
const server = await startScriptedServer({ kind: 'openai', models: ['small', 'large'] })
populateLargeProfile(dataDirectory, server.url)
const appCommand = process.argv.length > 2 ? process.argv.slice(2) : [join(projectRoot, 'dist/linux-unpacked/turnout')]
const baselineCommand = await buildBaselineApp(join(dataDirectory, 'empty'))

console.log('| Measure | Result | Target | Met |\n| --- | --- | --- | --- |')
const helpTimings = Array.from(
  { length: 15 },
  () => [measureNodeRun(join(projectRoot, 'bin/turnout.js'), '--help'), measureNodeRun('-e', '0')] as const,
)
printRatioRow(
  '`turnout --help`, against bare Node',
  'ms',
  computeMedian(helpTimings.map(([cliMs]) => cliMs)),
  computeMedian(helpTimings.map(([, nodeMs]) => nodeMs)),
  2,
)

const startupTimings = { app: [] as number[], baseline: [] as number[] }
const firstOpenTimings: number[] = []
let baselineMemoryMb = 0
let firstStartupMs = 0
// Round 0 populates each app's caches and is excluded from the medians.
for (let round = 0; round <= STARTUP_COUNT; round++) {
  for (const [command, durationsMs] of [
    [appCommand, startupTimings.app],
    [baselineCommand, startupTimings.baseline],
  ] as const) {
    const window = await openMeasuredWindow(command, dataDirectory)
    if (round > 0) durationsMs.push(window.startupMs)
    else await sleep(4000)
    firstStartupMs ||= window.startupMs
    if (command === appCommand && round > 0) firstOpenTimings.push(await measureLongConversationOpen(window.page))
    if (command === baselineCommand) baselineMemoryMb = window.getMemoryMb()
    await window.close()
  }
}
printRatioRow(
  'Start to a usable composer, against the empty window',
  'ms',
  computeMedian(startupTimings.app),
  computeMedian(startupTimings.baseline),
  1.5,
)
printRow('The first start, with no caches', formatMs(firstStartupMs), '≤ 2000 ms', firstStartupMs <= 2000)

const window = await openMeasuredWindow(appCommand, dataDirectory)
const { page } = window
await sleep(8000)
const cpuBefore = window.getCpuSeconds()
await sleep(10_000)
const cpuPercent = (window.getCpuSeconds() - cpuBefore) * 10
const idleMemoryMb = window.getMemoryMb()
printRatioRow('Idle memory, against the empty window', 'MB', idleMemoryMb, baselineMemoryMb, 1.5)
printRow('Idle CPU', `${cpuPercent.toFixed(1)}% of a core`, '< 1%', cpuPercent < 1)

await measureTurnLatency(page, server, 'Fine, thank you.', 1500)
printDurationRow(
  'Enter to the request',
  await collectSamples(15, () => measureTurnLatency(page, server, 'Fine, thank you.', 200)),
  25,
)
await collectSamples(184, () =>
  measureTurnLatency(page, server, 'Fine, **thank you**. It has been a quiet day, with little to report.'),
)
await sleep(IDLE_WAIT_MS)
printRatioRow('Idle memory after 200 turns, against before', 'MB', window.getMemoryMb(), idleMemoryMb, 1.2)

printDurationRow('Opening 5,000 messages, first thing after a start', firstOpenTimings, 200)
printDurationRow('Opening them again', await collectSamples(5, () => measureLongConversationOpen(page)), 200)
await measureTurnLatency(page, server, 'Fine, thank you.', 1500)
printDurationRow(
  'Enter to the request, after 5,000 messages',
  await collectSamples(11, () => measureTurnLatency(page, server, 'Fine.', 300)),
  25,
)

await startNewConversation(page)
const longTaskDurations = await measureLongTasks(page, server)
const longTaskSummary =
  longTaskDurations.length > 0
    ? `${longTaskDurations.length}, the longest ${formatMs(Math.max(...longTaskDurations))}`
    : 'none'
printRow(
  'Tasks over 50 ms, at 500 tokens a second into 600 lines of code',
  longTaskSummary,
  'none',
  longTaskDurations.length === 0,
)

await startNewConversation(page)
const { keyLatenciesMs, lastTokenLatencyMs } = await measureTypingLatency(page, server)
printDurationRow('A key to its frame, at 200 tokens a second', keyLatenciesMs, 50)
printRow('The last token to its frame', formatMs(lastTokenLatencyMs), '≤ 200 ms', lastTokenLatencyMs <= 200)

await window.close()
await server.close()
