import type { ReactNode } from 'react'
import type { AssistantMessage } from '../../../shared/chat/conversation.ts'
import { describeReview, explainServedTier } from '../../../shared/routing/explain-step.ts'
import { type Decision, type RoleChoice, type RoleSource, TIER_REASONS } from '../../../shared/routing/routing.ts'
import { formatCode, formatDuration, formatNumber, formatPercent, Progress, TierLabel } from '../../ui/index.ts'
import { METER_GRID_CLASSES, MetricGrid } from './MetricGrid.tsx'
import { SignalDetails } from './SignalDetails.tsx'
import { getTokensPerSecond } from './tokens-per-second.ts'

const ROLE_REASONS: Record<RoleSource, string> = {
  classifier: 'The on-device classifier chose this role.',
  llm: 'The classifier could not say, so a model was asked.',
  doubt: 'No role was a clear match, so the role stayed.',
  continuation: 'The message continues the task, so the role stayed.',
  imported: 'This was imported, so it was not routed.',
  auto_off: 'Automatic routing is off, so the role stayed.',
  hook: 'A hook chose this role.',
  manual: 'You chose this role.',
}

function explainRoleChoice({ source, intent }: RoleChoice): string {
  return source === 'continuation' && intent === 'small_talk'
    ? 'Thanks and small talk leave the role as it is.'
    : ROLE_REASONS[source]
}

const MAX_RANKED_ROLES = 3

/** Label for a reply without a serving model. If its `status` is `complete`, a run hook produced it. */
export function describeMissingModel({ status }: AssistantMessage): string {
  return status === 'complete' ? 'A hook answered' : 'No model answered'
}

interface RoutingDetailsProps {
  reply: AssistantMessage
  choice: RoleChoice | null
  /** Whether `reply` is a step of an agent run. Steps show their signals even when all are zero. */
  isStep: boolean
}

export function RoutingDetails({ reply, choice, isStep }: RoutingDetailsProps): ReactNode {
  const { decision, served, attempts, review } = reply
  return (
    <div className="divide-y">
      <DetailsSection title="Role" value={reply.role} metadata={choice && formatDuration(choice.ms)}>
        {choice && <RoleDecisionDetails choice={choice} />}
      </DetailsSection>
      {decision && (
        <DetailsSection
          title="Tier"
          value={<TierLabel tier={decision.tier} />}
          metadata={`${decision.route} route · ${formatDuration(decision.ms)}`}
        >
          <TierDecisionDetails decision={decision} />
          {(isStep || Object.values(decision.dimensions).some(Boolean)) && <SignalDetails decision={decision} />}
        </DetailsSection>
      )}
      {review && (
        <DetailsSection title="Judge" value={describeReview(review)} metadata={null}>
          <p className="wrap-anywhere whitespace-pre-wrap text-soft empty:hidden">{review.text}</p>
        </DetailsSection>
      )}
      <DetailsSection
        title="Model"
        value={served?.model ?? describeMissingModel(reply)}
        metadata={served && `${served.endpoint} · ${served.zone}`}
      >
        {served?.tier && decision && served.tier !== decision.tier && (
          <p className="text-soft">{explainServedTier(reply)}</p>
        )}
        {attempts.map(({ model, code, detail }) => (
          <p key={model + code} className="wrap-anywhere border-warning/50 border-l-2 pl-2 text-faint text-xs">
            <span className="block font-medium text-soft">
              {model} · {formatCode(code)}
            </span>
            {detail}
          </p>
        ))}
        <ReplyMetrics reply={reply} />
      </DetailsSection>
    </div>
  )
}

function DetailsSection(props: {
  title: string
  value: ReactNode
  metadata: ReactNode
  children: ReactNode
}): ReactNode {
  return (
    <section className="flex flex-col gap-1.5 px-3.5 py-3">
      <div className="flex items-center gap-2">
        <h3 className="w-10 shrink-0 text-faint">{props.title}</h3>
        <span className="wrap-anywhere flex min-w-0 flex-1 font-medium">{props.value}</span>
        <span className="text-faint text-xs tabular-nums">{props.metadata}</span>
      </div>
      {props.children}
    </section>
  )
}

function RoleDecisionDetails({ choice }: { choice: RoleChoice }): ReactNode {
  // The ranking of a complaint or small talk has no effect on the role that it retains.
  const ranking = choice.source === 'continuation' && choice.intent ? [] : choice.ranking
  return (
    <>
      <p className="text-soft">{explainRoleChoice(choice)}</p>
      <div className={`${METER_GRID_CLASSES} empty:hidden`}>
        {ranking.slice(0, MAX_RANKED_ROLES).map(({ role, probability }) => (
          <div key={role} className="contents">
            <span className="truncate">{role}</span>
            <Progress value={probability} label={role} tone={role === choice.role ? 'accent' : 'neutral'} />
            <span className="w-8 text-right tabular-nums">{formatPercent(probability)}</span>
          </div>
        ))}
      </div>
    </>
  )
}

function TierDecisionDetails({ decision }: { decision: Decision }): ReactNode {
  const { difficulty, threshold, tier, reason } = decision
  return (
    <>
      <p className="text-soft">{TIER_REASONS[reason]}</p>
      {difficulty !== null && (
        <div className={METER_GRID_CLASSES}>
          <span>Difficulty</span>
          <div className="relative">
            <Progress value={difficulty} label="Difficulty" tone={tier} />
            {threshold !== null && (
              <span className="absolute -top-1 h-3 w-px bg-ink" style={{ left: `${threshold * 100}%` }} />
            )}
          </div>
          <span className="w-8 text-right tabular-nums">{difficulty.toFixed(2)}</span>
          {threshold !== null && <span className="col-start-2 text-center">Capable above {threshold.toFixed(2)}</span>}
        </div>
      )}
    </>
  )
}

function ReplyMetrics({ reply }: { reply: AssistantMessage }): ReactNode {
  const { usage, firstTokenMs } = reply
  if (firstTokenMs === null) return null
  const tokensPerSecond = getTokensPerSecond(reply)
  const metrics = {
    'Tokens in': usage && formatNumber(usage.promptTokens),
    'Tokens out': usage && formatNumber(usage.completionTokens),
    Speed: tokensPerSecond && `${formatNumber(tokensPerSecond)}/s`,
    'First token': formatDuration(firstTokenMs),
  }
  return <MetricGrid metrics={metrics} />
}
