import type { ChatRequest } from '../../llm/chat-types.ts'

/** gpt-oss takes only an effort level: its reasoning cannot be disabled. */
export function requiresEffortLevel(modelName: string): boolean {
  return /gpt-oss/i.test(modelName)
}

/** Returns the effort of `request`, raised to the lowest level that the model supports. */
export function resolveEffort(modelName: string, { effort }: ChatRequest): ChatRequest['effort'] {
  return effort === 'none' && requiresEffortLevel(modelName) ? 'low' : effort
}
