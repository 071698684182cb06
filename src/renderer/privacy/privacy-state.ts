import { create } from 'zustand'
import type { Zone } from '../../shared/endpoints/models.ts'
import type { Finding, PrivacyState } from '../../shared/privacy/findings.ts'
import { useConversationView } from '../state/conversation-view.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { useNavigation } from '../state/navigation.ts'
import { useSettingsState } from '../state/settings.ts'

const DEFAULT_PRIVACY_STATE: PrivacyState = { deviceOnly: false, findings: [] }

export const ZONE_LIMIT_LABELS: Record<Zone, string> = {
  device: 'stays on this device',
  campus: 'stays on campus',
  cloud: 'may go to any model',
}

/** The privacy state of the open conversation. */
export const usePrivacyState = create<PrivacyState>(() => DEFAULT_PRIVACY_STATE)

async function refreshPrivacyState(): Promise<void> {
  const { conversationId } = useNavigation.getState()
  const state = conversationId && (await withErrorToast(callMain('privacy.get', { conversationId })))
  if (state && conversationId === useNavigation.getState().conversationId) usePrivacyState.setState(state)
}

export async function setFindingsReleased(
  conversationId: string,
  findings: readonly Finding[],
  released: boolean,
): Promise<void> {
  await withErrorToast(
    callMain('privacy.setReleased', { conversationId, findingIds: findings.map(({ id }) => id), released }),
  )
  await refreshPrivacyState()
}

export async function setDeviceOnly(conversationId: string, enabled: boolean): Promise<void> {
  await callMain('privacy.setDeviceOnly', { conversationId, enabled })
  await refreshPrivacyState()
}

useNavigation.subscribe((navigation, previous) => {
  if (navigation.conversationId !== previous.conversationId) usePrivacyState.setState(DEFAULT_PRIVACY_STATE)
})
// Compare only `conversation` and `stage`, so that streamed deltas do not trigger a refresh.
useConversationView.subscribe((view, previous) => {
  if (view?.conversation !== previous?.conversation || view?.stage !== previous?.stage) void refreshPrivacyState()
})
useSettingsState.subscribe(() => void refreshPrivacyState())
void refreshPrivacyState()
