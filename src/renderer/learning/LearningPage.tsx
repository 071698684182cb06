import { FileUp, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import {
  describeFitAttempt,
  describeLearningProgress,
  LEARNER_KINDS,
  type TrainingReport,
} from '../../shared/routing/learning.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { callMain } from '../state/ipc.ts'
import { createSyncedStore } from '../state/synced-store.ts'
import { Button, Callout, formatCount, IconButton, Page, Progress, Section } from '../ui/index.ts'
import { LEARNER_TITLES, LearnerCard } from './LearnerCard.tsx'
import { Playground } from './Playground.tsx'
import { QualitySlider } from './QualitySlider.tsx'

const MAX_DISPLAYED_ERRORS = 5

const useLearning = createSyncedStore('learning', callMain('learning.get'))
/** Module-level store, because training can continue after the page unmounts. */
const useFileTraining = create<{ busy?: true; report?: TrainingReport | null; error?: string }>(() => ({}))

async function trainFromFile(): Promise<void> {
  useFileTraining.setState({ busy: true }, true)
  try {
    useFileTraining.setState({ report: await callMain('learning.trainFromFile') }, true)
  } catch (error) {
    useFileTraining.setState({ error: getErrorMessage(error) }, true)
  }
}

function TrainingResult(): ReactNode {
  const { report, error } = useFileTraining()
  const dismissButton = (
    <IconButton icon={X} size="sm" label="Dismiss" onClick={() => useFileTraining.setState({}, true)} />
  )
  if (error) {
    return (
      <Callout tone="danger" title="The file couldn’t be learnt" action={dismissButton}>
        {error}
      </Callout>
    )
  }
  if (!report) return null
  const { attempts, validationErrors } = report
  const hiddenErrorCount = validationErrors.length - MAX_DISPLAYED_ERRORS
  return (
    <>
      {attempts.map((attempt) => (
        <Callout
          key={attempt.kind}
          tone={attempt.result === 'live' ? 'success' : 'neutral'}
          title={`${LEARNER_TITLES[attempt.kind]}: ${formatCount(attempt.added, 'new example')}`}
          action={dismissButton}
        >
          {describeFitAttempt(attempt)}
        </Callout>
      ))}
      {validationErrors.length > 0 && (
        <Callout
          tone="warning"
          title={`Left out ${formatCount(validationErrors.length, 'row')}`}
          action={dismissButton}
        >
          {[
            ...validationErrors.slice(0, MAX_DISPLAYED_ERRORS),
            ...(hiddenErrorCount > 0 ? [`And ${hiddenErrorCount} more.`] : []),
          ].join('\n')}
        </Callout>
      )}
    </>
  )
}

export function LearningPage(): ReactNode {
  const state = useLearning()
  const { busy } = useFileTraining()
  const progress = state?.progress
  return (
    <Page title="Learning">
      <QualitySlider />
      <Playground learningState={state && !progress ? state : null} />
      <Section
        title="What the router has learnt"
        description="On this device. A fit goes live only if it does better on examples held back from it."
        actions={
          <Button size="sm" icon={FileUp} busy={busy === true} onClick={trainFromFile}>
            Learn from a file
          </Button>
        }
      >
        {progress && (
          <div role="status" className="flex items-center gap-3 text-faint text-xs tabular-nums">
            <Progress
              label="Learning"
              value={progress.total ? progress.done / progress.total : null}
              className="flex-1"
            />
            {describeLearningProgress(progress)}
          </div>
        )}
        <TrainingResult />
        {state && (
          <div className="grid grid-cols-[repeat(auto-fit,minmax(18rem,1fr))] gap-3">
            {LEARNER_KINDS.map((kind) => (
              <LearnerCard key={kind} kind={kind} state={state} />
            ))}
          </div>
        )}
      </Section>
    </Page>
  )
}
