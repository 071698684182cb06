import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { parameterRequests } from '../../../shared/ipc/parameters.ts'
import type { App } from '../../app.ts'

export function createParameterHandlers({ store }: App): RequestHandlers<typeof parameterRequests> {
  return {
    'parameters.get': ({ conversationId }) => store.conversations.getParameters(conversationId),
    'parameters.set': ({ conversationId, parameters }) => store.conversations.setParameters(conversationId, parameters),
  }
}
