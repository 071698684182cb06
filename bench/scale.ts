// Measures each scenario at 1x and 10x its base size. Usage: npm run build, then node bench/scale.ts [NAME...]
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as sleep } from 'node:timers/promises'
import { formatDuration, formatNumber } from '../src/shared/util/format.ts'
import { BenchmarkEnvironment, type ScaleScenario } from './scale/benchmark-environment.ts'
import { CHAT_SCENARIOS } from './scale/chat-scenarios.ts'
import { DATA_SCENARIOS } from './scale/data-scenarios.ts'
import { SETUP_SCENARIOS } from './scale/setup-scenarios.ts'

const SCENARIOS: Record<string, ScaleScenario> = { ...DATA_SCENARIOS, ...CHAT_SCENARIOS, ...SETUP_SCENARIOS }
const SAMPLING_INTERVAL_MS = 2

/** `maxEventLoopDelayMs` is null for scenarios that run only a CLI subprocess. */
async function measureScenario(
  { prepareOperation }: ScaleScenario,
  size: number,
): Promise<{ ms: number; maxEventLoopDelayMs: number | null }> {
  await using environment = await BenchmarkEnvironment.open()
  const operation = await prepareOperation(environment, size)
  const delay = monitorEventLoopDelay({ resolution: SAMPLING_INTERVAL_MS })
  delay.enable()
  await sleep(2 * SAMPLING_INTERVAL_MS)
  const start = performance.now()
  await operation()
  const ms = performance.now() - start
  await sleep(2 * SAMPLING_INTERVAL_MS)
  delay.disable()
  return { ms, maxEventLoopDelayMs: environment.hasApp ? delay.max / 1e6 : null }
}

const printRow = (...cells: string[]): void => console.log(`| ${cells.join(' | ')} |`)

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SCENARIOS)
const unknownName = names.find((name) => !SCENARIOS[name])
if (unknownName)
  throw new Error(`Expected a scenario name (${Object.keys(SCENARIOS).join(', ')}), but got "${unknownName}".`)

const columns = ['Row', 'Usual size', 'Time', 'At ten times', 'Ratio', 'Longest pause']
printRow(...columns)
printRow(...columns.map(() => '---'))
for (const name of names) {
  const scenario = SCENARIOS[name] as ScaleScenario
  const baseResult = await measureScenario(scenario, scenario.baseSize)
  const scaledResult = await measureScenario(scenario, scenario.baseSize * 10)
  const size = scenario.description.replace('#', formatNumber(scenario.baseSize))
  const ratio = `${(scaledResult.ms / baseResult.ms).toFixed(1)}×`
  const maxDelay = scaledResult.maxEventLoopDelayMs === null ? '' : formatDuration(scaledResult.maxEventLoopDelayMs)
  printRow(`\`${name}\``, size, formatDuration(baseResult.ms), formatDuration(scaledResult.ms), ratio, maxDelay)
}
