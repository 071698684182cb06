import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { privacyRequests } from '../../../shared/ipc/privacy.ts'
import type { App } from '../../app.ts'

export function createPrivacyHandlers({ findings, privacyPolicy }: App): RequestHandlers<typeof privacyRequests> {
  return {
    'privacy.get': ({ conversationId }) => {
      const { released: _, ...state } = findings.refreshPrivacyState(conversationId, privacyPolicy.scanner)
      return state
    },
    'privacy.setReleased': ({ conversationId, findingIds, released }) =>
      findings.setReleased(conversationId, findingIds, released),
    'privacy.setDeviceOnly': ({ conversationId, enabled }) => findings.setDeviceOnly(conversationId, enabled),
  }
}
