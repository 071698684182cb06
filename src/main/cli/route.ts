import { getErrorMessage } from '../../shared/util/errors.ts'
import { isObject } from '../../shared/util/is-object.ts'
import { createMessageClassifier } from '../classification/embedding-classifier.ts'
import { createLearnedStateGetter } from '../learning/learned-state.ts'
import { LearningService } from '../learning/learning-service.ts'
import { resolveDataPaths } from '../platform/data-paths.ts'
import { getRouteByName } from '../routing/overrides.ts'
import { SettingsFile } from '../settings/settings-file.ts'
import { wasDatabaseCreated } from '../store/connection.ts'
import { openStore } from '../store/store.ts'
import { formatRowLocation, getRowValue, readTable, type TableSchema } from '../util/table-reader.ts'
import { getElapsedMs } from '../util/timing.ts'
import { type ReplayedCall, type RoutingReplayOptions, replayRouting } from './replay-routing.ts'
import { requireValidSettings, waitForClassifier, waitForLearnedState } from './startup.ts'
import { logStatus, printJson, terminalLogger } from './terminal.ts'

const INPUT_TABLE_SCHEMA: TableSchema = {
  isHeader: (names) => names.includes('text') || names.includes('prompt'),
  columns: 'text or prompt',
}

/** Routes `text` as the first user message of a new conversation. */
async function routeText(text: string, options: RoutingReplayOptions): Promise<object> {
  const { value } = await replayRouting([{ role: 'user', content: text }], options).next()
  const { role, decision } = value as ReplayedCall
  return { role, difficulty: decision.difficulty, tier: decision.tier, reason: decision.reason }
}

async function routeMessages(messages: unknown[], options: RoutingReplayOptions): Promise<object> {
  const calls = []
  for await (const { decision } of replayRouting(messages, options)) {
    const { tier, source, score, dimensions, reason } = decision
    calls.push({ tier, source, score, ...dimensions, reason })
  }
  return { calls }
}

/** Returns the names in `tools`, an array of OpenAI or Anthropic tool definitions. Ignores any other value. */
function getToolNames(tools: unknown): string[] {
  if (!Array.isArray(tools)) return []
  return tools
    .filter(isObject)
    .map((tool) => (isObject(tool.function) ? tool.function : tool).name)
    .filter((name) => typeof name === 'string')
}

function routeRow(row: Record<string, unknown>, commandOptions: RoutingReplayOptions): Promise<object> {
  const { messages, prompt, text = prompt, tools } = row
  const options = { ...commandOptions, offeredToolNames: getToolNames(tools) }
  if (Array.isArray(messages)) return routeMessages(messages, options)
  if (typeof text === 'string') return routeText(text, options)
  throw new Error(
    `a row needs "text" or "prompt" as a string, or "messages" as an array; received the keys ${JSON.stringify(Object.keys(row))}`,
  )
}

export async function runRouteCommand(file: string | undefined, options: { route?: string }): Promise<void> {
  const dataPaths = resolveDataPaths()
  const settings = requireValidSettings(new SettingsFile(dataPaths.settings))
  if (options.route !== undefined) getRouteByName(settings, options.route)
  const store = wasDatabaseCreated(dataPaths.database) ? openStore(dataPaths.database) : undefined
  const classifier = createMessageClassifier({
    log: terminalLogger,
    ...(store && { getLearnedState: createLearnedStateGetter(store.database, () => settings) }),
  })
  try {
    await waitForClassifier(classifier, settings)
    if (store)
      await waitForLearnedState(
        new LearningService({ store, settings: { current: settings }, classifier, log: terminalLogger }),
      )
    for await (const row of readTable(file, INPUT_TABLE_SCHEMA)) {
      if (!process.stdout.writable) return
      try {
        const startTime = performance.now()
        const fields = Object(getRowValue(row)) as Record<string, unknown>
        const result = await routeRow(fields, { settings, classifier, route: options.route })
        printJson({ id: fields.id ?? row.item ?? row.line, ...result, ms: getElapsedMs(startTime) })
      } catch (error) {
        logStatus(`turnout: ${formatRowLocation(row)}: ${getErrorMessage(error)}`)
        process.exitCode = 1
      }
    }
  } finally {
    await classifier.close()
    store?.database.close()
  }
}
