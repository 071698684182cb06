import { resolveEnabledRole } from '../../../shared/routing/roles.ts'
import {
  buildAgentRequest,
  createBaseRunConfig,
  extractRoleGuidance,
  toToolDefinition,
} from '../../agent/build-request.ts'
import { getHistoryScope, selectContext } from '../../agent/history.ts'
import { toChatMessages } from '../../agent/transcript.ts'
import type { ChatRequest } from '../../llm/chat-types.ts'
import type { SettingsFile } from '../../settings/settings-file.ts'
import type { Store } from '../../store/store.ts'
import type { ToolRegistry } from '../../tools/tool-registry.ts'
import { getActivePath } from '../active-path.ts'
import { resolveGenerationParameters } from '../generation-parameters.ts'

const TOOL_LIST_TIMEOUT_MS = 15_000

export interface RebuildRequestDependencies {
  store: Store
  settings: SettingsFile
  toolRegistry: ToolRegistry
}

/** Builds the request that the session of the last reply would send now, without hook modifications. */
export async function rebuildRequest(
  { store, settings, toolRegistry }: RebuildRequestDependencies,
  conversationId: string,
): Promise<{ sessionId: string; request: ChatRequest } | null> {
  const path = getActivePath(store, conversationId) ?? []
  const lastReply = path.findLast((message) => message.kind === 'assistant')
  if (!lastReply) return null
  const { workspace } = store.conversations.get(conversationId)
  const role = resolveEnabledRole(settings.current.roles, lastReply.role)
  const { tools } = await toolRegistry.listToolsForRole(role, workspace, AbortSignal.timeout(TOOL_LIST_TIMEOUT_MS))
  const { systemPrompt, requestFields } = resolveGenerationParameters(store, role, conversationId)
  const scope = getHistoryScope(path, lastReply.session, settings.current)
  return {
    sessionId: lastReply.session,
    request: buildAgentRequest(
      extractRoleGuidance(createBaseRunConfig(role, workspace, systemPrompt), role).config,
      tools.map(toToolDefinition),
      toChatMessages(selectContext(path, scope, lastReply.served?.window ?? null), store.attachments.readContent),
      requestFields,
    ),
  }
}
