import { FACTS, type Fact } from '../../../shared/labels/analytics.ts'

const FACT_CONDITIONS: Record<Fact, string> = {
  efficient: "served_tier = 'efficient'",
  capable: "served_tier = 'capable'",
  completed: "outcome = 'completed'",
  stopped: "outcome = 'stopped'",
  failed: "outcome = 'failed'",
  interrupted: "outcome = 'interrupted'",
  tested: "next_tests IN ('pass', 'fail')",
  passed: "next_tests = 'pass'",
  escalated: `tier = 'capable' AND reason IN
    ('struggling', 'repeated_failure', 'repeated_action', 'critical_error', 'hold', 'escalated', 'latched')`,
  reviewed: "advisor IN ('approve', 'redo')",
  redo: "advisor = 'redo'",
  corrected: 'rerouted_to IS NOT NULL OR retried_on IS NOT NULL',
  liked: "feedback = 'up'",
  disliked: "feedback IN ('down', 'rejected')",
  fallback: 'fallbacks > 0 AND model IS NOT NULL',
  cacheKnown: 'cached_tokens IS NOT NULL',
  cacheHit: 'cached_tokens > 0',
  privateDevice: "pii AND zone = 'device'",
  privateCampus: "pii AND zone = 'campus'",
  privateCloud: "pii AND zone = 'cloud'",
  discarded: 'discarded',
  // The difficulty threshold alone selected the tier. Excludes `pii` rows, whose zone limit may have forced the model.
  movable: `source = 'difficulty' AND served_tier = tier AND NOT pii
    AND (difficulty > threshold) = (tier = 'capable')`,
}

export function getFactBit(fact: Fact): number {
  return 1 << FACTS.indexOf(fact)
}

/** SQL expression that evaluates to a label's fact bitmask. */
export const FACT_BITS_SQL = FACTS.map((fact) => `iif(${FACT_CONDITIONS[fact]}, ${getFactBit(fact)}, 0)`).join(' + ')
