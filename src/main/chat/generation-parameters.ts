import type { Role } from '../../shared/routing/roles.ts'
import type { ChatRequest } from '../llm/chat-types.ts'
import type { Store } from '../store/store.ts'

export interface ResolvedGenerationParameters {
  /** The conversation's system prompt, to append to that of any role. Empty if it has none. */
  systemPrompt: string
  /** Has a key only for each parameter that is set. A run hook's overrides take precedence over these. */
  requestFields: Pick<ChatRequest, 'temperature' | 'topP' | 'maxTokens' | 'thinking' | 'effort'>
}

/** Returns the parameters for a reply by `role`. Each value of the conversation overrides that of the role. */
export function resolveGenerationParameters(
  store: Pick<Store, 'conversations'>,
  role: Role,
  conversationId: string,
): ResolvedGenerationParameters {
  const { system_prompt: systemPrompt = '', ...overrides } = store.conversations.getParameters(conversationId)
  const { temperature, top_p: topP, max_tokens: maxTokens, reasoning } = { ...role.parameters, ...overrides }
  return {
    systemPrompt,
    requestFields: {
      ...(temperature !== undefined && { temperature }),
      ...(topP !== undefined && { topP }),
      ...(maxTokens !== undefined && { maxTokens }),
      ...(reasoning && { thinking: reasoning !== 'off', effort: reasoning === 'off' ? 'none' : reasoning }),
    },
  }
}
