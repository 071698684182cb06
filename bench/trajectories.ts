/**
 * Counts judge calls and tier selections on recorded runs. Usage: `node bench/trajectories.ts FILE [ROUTE]`, with rows
 * `{messages, source?}`.
 */

import { createMessageClassifier } from '../src/main/classification/embedding-classifier.ts'
import { type RoutingReplayOptions, replayRouting } from '../src/main/cli/replay-routing.ts'
import { parseSettings } from '../src/main/settings/settings-file.ts'
import { readJsonLinesFile } from '../test/support/read-json-lines.ts'
import { computePercentage, printMetricsBySource } from './support/statistics.ts'

const [file, route = 'auto'] = process.argv.slice(2)
if (!file) throw new Error('Usage: node bench/trajectories.ts FILE [ROUTE]')
const rows = readJsonLinesFile<{ messages: unknown[]; source?: string }>(file)
const settings = parseSettings('')
const classifier = createMessageClassifier({ log: console })
await classifier.prepareRoles(settings.roles)

// Only efficient-tier replies are judged, so `difficulty: 0` maximises the judge call count.
const zeroDifficultyClassifier: RoutingReplayOptions['classifier'] = {
  classifyMessage: async (...args) => ({ ...(await classifier.classifyMessage(...args)), difficulty: 0 }),
}
const cases = [
  { title: 'Default settings; the judge never votes to escalate', classifier, escalate: false },
  {
    title: 'Every turn starts efficient; the judge never votes to escalate',
    classifier: zeroDifficultyClassifier,
    escalate: false,
  },
  {
    title: 'Every turn starts efficient; the judge always votes to escalate',
    classifier: zeroDifficultyClassifier,
    escalate: true,
  },
]
for (const { title, classifier, escalate } of cases) {
  const verdict = { escalate, category: escalate ? 'repetition' : 'none', new_evidence: escalate, reason: '' } as const
  const runs = []
  for (const { messages, source } of rows) {
    const calls = []
    for await (const { decision, session, isFinal } of replayRouting(messages, {
      settings,
      classifier,
      route,
    })) {
      if (isFinal === null) continue
      const request = session.reviewReply({ text: '', isFinal, isReplaceable: true })
      const isJudged = request !== null && 'kind' in request && request.kind === 'escalation'
      if (isJudged) request.onResult({ verdict }, { omittedChars: 0, aborted: false })
      calls.push({ ...decision, isJudged, anomaly: session.signals.anomaly })
    }
    runs.push({ source, calls })
  }
  console.log(title)
  printMetricsBySource(runs, (group) => {
    const calls = group.flatMap((run) => run.calls)
    const judgeCallCount = calls.filter((call) => call.isJudged).length
    return {
      calls: calls.length,
      'anomaly %': computePercentage(calls, (call) => call.anomaly !== null),
      'judge calls': judgeCallCount,
      'times fewer': Math.round(calls.length / judgeCallCount),
      'capable %': computePercentage(calls, (call) => call.tier === 'capable'),
    }
  })
}
await classifier.close()
