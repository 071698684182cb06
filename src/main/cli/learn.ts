import {
  describeFitAttempt,
  describeLearningProgress,
  formatScore,
  LEARNER_KINDS,
  type LearnerKind,
  type LearningState,
  METRIC_NAMES,
  type TrainingReport,
} from '../../shared/routing/learning.ts'
import { formatCount } from '../../shared/util/format.ts'
import type { App } from '../app.ts'
import { reportEmbeddingDownload, requireValidSettings } from './startup.ts'
import { logStatus, printJson, printOutput } from './terminal.ts'
import { withApp } from './with-app.ts'

const PROGRESS_INTERVAL_MS = 2000
const MAX_PRINTED_ERRORS = 50

interface LearnCommandOptions {
  json?: boolean
  status?: boolean
  refit?: boolean
  rollback?: LearnerKind
  reset?: LearnerKind | 'all'
}

function formatLearnerTitle(kind: LearnerKind, pair: string): string {
  return kind === 'role' ? 'Roles' : `Difficulty${pair && ` (${pair})`}`
}

function printState(state: LearningState): void {
  for (const kind of LEARNER_KINDS) {
    const { fromUse, fromFiles, fits } = state[kind]
    const activeFit = fits.find(({ status }) => status === 'live')
    const activeFitSummary = activeFit
      ? `Fit ${activeFit.id} is live: held-back ${METRIC_NAMES[kind]} ${formatScore(kind, activeFit.before)} before, ${formatScore(kind, activeFit.after)} after.`
      : 'No fit is live.'
    printOutput(
      `${formatLearnerTitle(kind, state.pair)}: ${formatCount(fromUse, 'example')} from use, ${fromFiles} from files. ${activeFitSummary}\n`,
    )
  }
}

async function runTrainingAndPrintReport(
  { learning, classifier }: App,
  file: string | undefined,
  options: LearnCommandOptions,
): Promise<void> {
  reportEmbeddingDownload(classifier)
  let lastReportedAt = Date.now()
  learning.changes.subscribe(({ progress }) => {
    const isLongEmbeddingJob = progress?.step === 'embedding' && progress.done === 0 && progress.total >= 1000
    if (!progress || (!isLongEmbeddingJob && Date.now() - lastReportedAt < PROGRESS_INTERVAL_MS)) return
    lastReportedAt = Date.now()
    logStatus(`${describeLearningProgress(progress)}…`)
  })
  const { attempts, validationErrors }: TrainingReport = options.refit
    ? { attempts: await Promise.all(LEARNER_KINDS.map((kind) => learning.refitLearner(kind))), validationErrors: [] }
    : await learning.trainFromFile(file)
  for (const validationError of validationErrors.slice(0, MAX_PRINTED_ERRORS)) logStatus(`turnout: ${validationError}`)
  const { pair } = learning.state
  for (const attempt of attempts) {
    const counts = `${formatCount(attempt.added, 'new example')}, ${attempt.examples.toLocaleString('en')} in all`
    if (options.json) printJson(attempt)
    else printOutput(`${formatLearnerTitle(attempt.kind, pair)}: ${counts}. ${describeFitAttempt(attempt)}\n`)
  }
  if (validationErrors.length > 0) throw new Error(`Skipped ${formatCount(validationErrors.length, 'invalid row')}.`)
}

export function runLearnCommand(file: string | undefined, options: LearnCommandOptions): Promise<void> {
  const { status, refit, rollback, reset } = options
  const modes = { FILE: file, '--status': status, '--refit': refit, '--rollback': rollback, '--reset': reset }
  const selectedModes = Object.entries(modes).flatMap(([name, value]) => (value ? name : []))
  if (selectedModes.length > 1) {
    throw new Error(`Expected only one of ${Object.keys(modes).join(', ')}, but got ${selectedModes.join(' and ')}.`)
  }
  return withApp(async (app) => {
    requireValidSettings(app.settings)
    if (!status && !rollback && !reset) return runTrainingAndPrintReport(app, file, options)
    if (rollback) app.learning.rollBackFit(rollback)
    for (const kind of LEARNER_KINDS) if (reset === kind || reset === 'all') app.learning.resetLearner(kind)
    if (options.json) printJson(app.learning.state)
    else printState(app.learning.state)
  })
}
