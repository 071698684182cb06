import type { McpSaveResult } from '../../shared/chat/mcp.ts'
import { showToast } from '../state/toasts.ts'

export const MCP_PERMISSIONS_WARNING = 'A server’s command runs on this computer with your rights.'

export function warnIfSecretsNotPersisted({ hasUnpersistedSecrets }: McpSaveResult): void {
  if (hasUnpersistedSecrets) showToast('There is no keychain, so the secrets last until Turnout quits.')
}
