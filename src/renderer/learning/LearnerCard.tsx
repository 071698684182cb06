import { RefreshCw, Undo2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  describeFitAttempt,
  type FitRecord,
  formatScore,
  type LearnerKind,
  type LearningState,
  METRIC_NAMES,
} from '../../shared/routing/learning.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { showToast } from '../state/toasts.ts'
import { Badge, Button, Card, ConfirmDialog, formatCode, formatCount, formatNumber, formatTime } from '../ui/index.ts'
import { Meter, MeterGrid } from './Meter.tsx'

export const LEARNER_TITLES: Record<LearnerKind, string> = { role: 'Roles', difficulty: 'Difficulty' }

const TRAINING_HINTS: Record<LearnerKind, string> = {
  role: 'Send a message to another role, and the next one like it goes there too. A file needs the columns text and role.',
  difficulty:
    'Thumbs, retries, test results and judges’ verdicts teach it. A file needs prompt, efficient_ok and capable_ok.',
}

function FitHistory({ kind, fits }: { kind: LearnerKind; fits: FitRecord[] }): ReactNode {
  return (
    <ul aria-label="Other fits" className="flex flex-col gap-1 text-faint text-xs tabular-nums">
      {fits.map(({ id, at: timestamp, before, after, status }) => (
        <li key={id} className="flex gap-3">
          <span className="flex-1 truncate">
            {formatCode(status)} · {formatTime(timestamp)}
          </span>
          {formatScore(kind, before)} → {formatScore(kind, after)}
        </li>
      ))}
    </ul>
  )
}

export function LearnerCard({ kind, state }: { kind: LearnerKind; state: LearningState }): ReactNode {
  const [isConfirmingReset, setIsConfirmingReset] = useState(false)
  const { fromUse: usageExampleCount, fromFiles: fileExampleCount, fits } = state[kind]
  const activeFit = fits.find(({ status }) => status === 'live')
  const otherFits = fits.filter((fit) => fit !== activeFit)
  const hasNoExamples = usageExampleCount + fileExampleCount === 0
  const scope = kind === 'role' ? 'Which role gets a message' : state.pair || 'Which tier a message needs'
  const refitLearner = async (): Promise<void> => {
    const fitAttempt = await withErrorToast(callMain('learning.refit', { kind }))
    if (fitAttempt) showToast(describeFitAttempt(fitAttempt))
  }
  return (
    <Card role="group" aria-label={LEARNER_TITLES[kind]} className="flex flex-col">
      <div className="flex flex-1 flex-col gap-3 px-4 py-3">
        <div className="flex items-start gap-2">
          <div className="min-w-0 flex-1">
            <h3 className="font-medium">{LEARNER_TITLES[kind]}</h3>
            <p className="truncate text-faint text-xs" title={scope}>
              {scope}
            </p>
          </div>
          <Badge tone={activeFit ? 'success' : 'neutral'}>{activeFit ? 'Fit is live' : 'Built-in'}</Badge>
        </div>
        {activeFit ? (
          <div className="flex flex-col gap-1.5">
            <MeterGrid>
              <Meter
                label="Before"
                value={activeFit.before}
                text={formatScore(kind, activeFit.before)}
                tone="neutral"
              />
              <Meter label="After" value={activeFit.after} text={formatScore(kind, activeFit.after)} tone="success" />
            </MeterGrid>
            <p className="text-faint text-xs">
              {formatCode(METRIC_NAMES[kind])} on {formatCount(activeFit.held_back, 'held-back example')}
              {kind === 'difficulty' && '; chance is 0.5'}
            </p>
          </div>
        ) : (
          <p className="text-soft">{TRAINING_HINTS[kind]}</p>
        )}
        {otherFits.length > 0 && <FitHistory kind={kind} fits={otherFits} />}
        <p className="mt-auto text-soft text-xs">
          {hasNoExamples
            ? 'No examples yet'
            : `${formatCount(usageExampleCount, kind === 'role' ? 're-route' : 'rated turn')} · ${formatNumber(fileExampleCount)} from files`}
        </p>
      </div>
      <div className="flex gap-1 px-2 py-2">
        <Button
          size="sm"
          variant="ghost"
          icon={RefreshCw}
          disabled={hasNoExamples || state.progress !== null}
          onClick={refitLearner}
        >
          Refit now
        </Button>
        <Button
          size="sm"
          variant="ghost"
          icon={Undo2}
          disabled={!activeFit}
          onClick={() => withErrorToast(callMain('learning.rollBack', { kind }))}
        >
          Roll back
        </Button>
        <Button
          size="sm"
          variant="ghost"
          className="ml-auto"
          disabled={hasNoExamples && fits.length === 0}
          onClick={() => setIsConfirmingReset(true)}
        >
          Reset…
        </Button>
      </div>
      {isConfirmingReset && (
        <ConfirmDialog
          title={`Reset ${LEARNER_TITLES[kind].toLowerCase()}?`}
          description="Its examples and fits are erased, and the built-in router takes over. Conversations and labels stay."
          confirmLabel="Reset"
          onClose={() => setIsConfirmingReset(false)}
          onConfirm={() => {
            setIsConfirmingReset(false)
            void withErrorToast(callMain('learning.reset', { kind }))
          }}
        />
      )}
    </Card>
  )
}
