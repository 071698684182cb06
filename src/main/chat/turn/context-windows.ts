import type { Pins } from '../../../shared/chat/conversation.ts'
import { getEnabledTiers, type Settings } from '../../../shared/settings/settings.ts'
import type { Dispatch, Target } from '../../dispatch/types.ts'

/** The range of context window sizes, in tokens, across the candidate models. Null if no model reports a size. */
export type ContextWindowRange = { smallest: number; largest: number } | null

/**
 * Returns the context window range across all models that could serve the turn, because the tier can change on any
 * step.
 */
export function getContextWindowRange(
  dispatch: Dispatch,
  settings: Settings,
  { model, tier }: Pins,
  conversationId: string,
): Promise<ContextWindowRange> {
  const tiers = tier ? [tier] : getEnabledTiers(settings)
  const targets: Target[] = model ? [{ model }] : tiers.map((name) => ({ tier: name, pinned: false }))
  return predictContextWindows(dispatch, targets, conversationId)
}

export async function predictContextWindows(
  dispatch: Dispatch,
  targets: readonly Target[],
  conversationId: string,
): Promise<ContextWindowRange> {
  const models = await Promise.all(targets.map((target) => dispatch.predictModel(target, conversationId)))
  const contextWindows = models.flatMap((served) => served?.window ?? [])
  return contextWindows.length > 0
    ? { smallest: Math.min(...contextWindows), largest: Math.max(...contextWindows) }
    : null
}
