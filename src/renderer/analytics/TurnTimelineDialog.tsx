import clsx from 'clsx'
import type { ReactNode } from 'react'
import type { Label } from '../../shared/labels/labels.ts'
import { TIER_REASONS } from '../../shared/routing/routing.ts'
import { callMain } from '../state/ipc.ts'
import { Badge, Dialog, formatCount, formatDuration, formatTime, TierLabel, type Tone } from '../ui/index.ts'
import { ScrollArea } from '../ui/ScrollArea.tsx'
import { OpenMessageButton } from './OpenMessageButton.tsx'
import { useLabelQuery } from './use-label-query.ts'

/** Returns badges for the routing signals of `label`, followed by badges for its outcome. */
function getSignalBadges(label: Label): [text: string, tone: Tone][] {
  const signals: [condition: unknown, text: string, tone: Tone][] = [
    [label.score !== 0, `score ${label.score.toFixed(2)}`, 'neutral'],
    [label.severity, `errors ${label.severity}`, 'warning'],
    [label.spinning, 'spinning', 'warning'],
    [label.exploring, 'exploring', 'neutral'],
    [label.production, `production ${label.production.toFixed(2)}`, 'neutral'],
    [label.pii, 'flagged text', 'accent'],
    [label.fallbacks, 'fallback', 'warning'],
    [label.error, `failed: ${label.error}`, 'danger'],
    [label.next_severity, 'then a tool failed', 'warning'],
    [label.next_repeat, 'same failure again', 'danger'],
    [label.next_tests === 'pass', 'then tests passed', 'success'],
    [label.next_tests === 'fail', 'then tests failed', 'danger'],
    [label.advisor, `advisor: ${label.advisor}`, 'accent'],
    [label.discarded, 'discarded', 'neutral'],
  ]
  return signals.filter(([condition]) => condition).map(([, text, tone]) => [text, tone])
}

const getStartTime = ({ at: timestamp }: Label): number => Date.parse(timestamp)

/** Displays all steps of the turn that contains `selectedLabel` on a shared time axis. */
export function TurnTimelineDialog({
  selectedLabel,
  onClose,
}: {
  selectedLabel: Label
  onClose: () => void
}): ReactNode {
  const steps =
    useLabelQuery(['labels.listByTurn', selectedLabel], async () =>
      selectedLabel.turn ? callMain('labels.listByTurn', { turnId: selectedLabel.turn }) : [selectedLabel],
    ) ?? []
  const startTime = Math.min(...steps.map(getStartTime))
  const totalDurationMs = Math.max(1, ...steps.map((step) => getStartTime(step) + (step.duration_ms ?? 0) - startTime))
  const { role, origin, route, difficulty, at: timestamp } = selectedLabel
  const descriptionParts = [
    formatTime(timestamp),
    role ?? origin,
    `route ${route}`,
    difficulty !== null && `difficulty ${difficulty.toFixed(2)}`,
    steps.length > 0 && formatCount(steps.length, 'step'),
    steps.at(-1)?.outcome,
  ]
  return (
    <Dialog wide title="Turn timeline" description={descriptionParts.filter(Boolean).join(' · ')} onClose={onClose}>
      <ScrollArea className="-mx-2">
        <ol className="flex flex-col gap-1">
          {steps.map((step, index) => {
            const tier = step.served_tier ?? step.tier
            const isSelected = step.decision === selectedLabel.decision
            return (
              <li
                key={step.decision}
                aria-current={isSelected || undefined}
                className={clsx('flex flex-col gap-1.5 rounded-md p-2 text-xs', isSelected && 'bg-wash')}
              >
                <div className="flex h-6 items-center gap-2">
                  <span className="font-medium tabular-nums">Step {index + 1}</span>
                  <TierLabel tier={tier} />
                  <span className="min-w-0 flex-1 truncate text-soft">
                    {step.model && `${step.endpoint}/${step.model}`}
                  </span>
                  <span className="text-faint tabular-nums">
                    {step.completion_tokens !== null && `${formatCount(step.completion_tokens, 'token')} · `}
                    {step.duration_ms !== null && formatDuration(step.duration_ms)}
                  </span>
                  <OpenMessageButton label={step} />
                </div>
                <div className="h-1.5 overflow-hidden rounded-full bg-wash">
                  <div
                    className={clsx('h-full min-w-1 rounded-full', tier === 'capable' ? 'bg-capable' : 'bg-efficient')}
                    style={{
                      marginLeft: `${(99 * (getStartTime(step) - startTime)) / totalDurationMs}%`,
                      width: `${(99 * (step.duration_ms ?? 0)) / totalDurationMs}%`,
                    }}
                  />
                </div>
                <p className="text-soft">{TIER_REASONS[step.reason]}</p>
                <div className="flex flex-wrap gap-1 empty:hidden">
                  {getSignalBadges(step).map(([text, tone]) => (
                    <Badge key={text} tone={tone}>
                      {text}
                    </Badge>
                  ))}
                </div>
              </li>
            )
          })}
        </ol>
      </ScrollArea>
    </Dialog>
  )
}
