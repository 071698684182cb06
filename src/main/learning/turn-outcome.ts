import type { ModelId, Tier } from '../../shared/endpoints/models.ts'
import type { Label } from '../../shared/labels/labels.ts'
import type { TierReason } from '../../shared/routing/routing.ts'
import type { TierOutcomes } from './example-store.ts'

const ESCALATION_REASONS: readonly TierReason[] = ['escalated', 'struggling', 'repeated_failure', 'repeated_action']

/** Precedence: user feedback, then the last test result, then advisor approval. Earlier test failures are ignored. */
function inferTurnSuccess(labels: readonly Label[]): boolean | null {
  const lastLabel = labels.at(-1)
  if (lastLabel?.feedback) return lastLabel.feedback === 'up'
  if (lastLabel?.outcome !== 'completed') return null
  const testLabel = labels.findLast(({ next_tests }) => next_tests === 'pass' || next_tests === 'fail')
  if (testLabel) return testLabel.next_tests === 'pass'
  return lastLabel.advisor === 'approve' ? true : null
}

/** Infers the outcome and model of each tier from `turnLabels`. Returns null if no outcome was observed. */
export function inferTierOutcomes(
  turnLabels: readonly Label[],
): { outcome: TierOutcomes; models: Partial<Record<Tier, ModelId>> } | null {
  const labels = turnLabels.filter(({ served_tier, error }) => served_tier && !error)
  const [firstLabel, lastLabel] = [labels[0], labels.at(-1)]
  if (!firstLabel?.served_tier || !lastLabel?.served_tier) return null
  const outcome: TierOutcomes = { efficient_ok: null, capable_ok: null }
  const succeeded = inferTurnSuccess(labels)
  // A turn that started on the capable tier is not evidence that the efficient tier would succeed alone.
  const initialTier = firstLabel.served_tier
  outcome[initialTier === 'capable' ? 'capable_ok' : (`${lastLabel.served_tier}_ok` as const)] = succeeded

  if (initialTier === 'efficient') {
    const escalated = labels.some(({ latched, reason }) => latched || ESCALATION_REASONS.includes(reason))
    const redoRequested = labels.some(({ advisor }) => advisor === 'redo')
    if (escalated || redoRequested || lastLabel.retried_on === 'capable') outcome.efficient_ok = false
  } else if (lastLabel.retried_on === 'efficient') {
    // A retry on the efficient tier implies that the user expects success. The retry's own outcome is newer and
    // overrides this value.
    outcome.efficient_ok = true
  }
  if (outcome.efficient_ok === null && outcome.capable_ok === null) return null
  return {
    outcome,
    models: Object.fromEntries(labels.map((label) => [label.served_tier, `${label.endpoint}/${label.model}`])),
  }
}
