import type { RoleChoice } from '../../../shared/routing/routing.ts'
import type { MessageClassification } from '../message-classifier.ts'

/** Selects a role from the on-device `classification`. If `source` is `doubt`, the caller may fall back to an LLM. */
export function chooseRole(classification: MessageClassification, currentRole: string): Omit<RoleChoice, 'ms'> {
  const { ranking } = classification
  if (classification.continuation) return { role: currentRole, source: 'continuation', ranking }
  if (classification.isConfident && ranking[0]) return { role: ranking[0].role, source: 'classifier', ranking }
  return { role: currentRole, source: 'doubt', ranking }
}
