import type { ReactNode } from 'react'
import type { TurnStage } from '../../../shared/chat/conversation.ts'
import { usePendingPrompts } from '../../state/prompts.ts'
import { formatDuration, Spinner, useCurrentTime } from '../../ui/index.ts'

const STAGE_LABEL_FORMATTERS: Record<Exclude<TurnStage['name'], 'streaming'>, (model: string) => string> = {
  routing: () => 'Choosing a role and a tier',
  asking_classifier: (model) => `Asking ${model} which role fits`,
  compacting: () => 'Summarising earlier messages to make room',
  judging: (model) => `A judge is reading: ${model}`,
  running_tools: () => 'Running tools',
  waiting_for_model: (model) => `Waiting for ${model}`,
}

export function StageIndicator({ stage, conversationId }: { stage: TurnStage; conversationId: string }): ReactNode {
  // While a prompt is pending, its card replaces this indicator.
  const hasPendingPrompt = usePendingPrompts((prompts) =>
    prompts.some((prompt) => prompt.conversation === conversationId),
  )
  if (stage.name === 'streaming' || hasPendingPrompt) return null
  return (
    <p className="mt-3 flex h-6 items-center gap-2 text-faint">
      <Spinner />
      <span role="status" className="truncate">
        {STAGE_LABEL_FORMATTERS[stage.name](stage.detail ?? 'a model')}
      </span>
      <ElapsedTime startedAt={stage.since} />
    </p>
  )
}

export function ElapsedTime({ startedAt }: { startedAt: number }): ReactNode {
  const seconds = Math.floor((useCurrentTime() - startedAt) / 1000)
  return seconds > 0 && <span className="shrink-0 text-xs tabular-nums">{formatDuration(seconds * 1000)}</span>
}
