import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { gatewayRequests } from '../../../shared/ipc/gateway.ts'
import type { GatewayController } from '../../gateway/gateway-controller.ts'

export function createGatewayHandlers(gateway: GatewayController): RequestHandlers<typeof gatewayRequests> {
  return {
    'gateway.get': () => gateway.state,
    'gateway.listCalls': () => gateway.calls,
    'gateway.restart': () => gateway.restartServer(),
    'gateway.regenerateToken': () => gateway.regenerateToken(),
  }
}
