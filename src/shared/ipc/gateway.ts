import { z } from 'zod'
import type { GatewayCall } from '../gateway/gateway-call.ts'
import { defineRequest } from './define-request.ts'

export type GatewayState =
  | { status: 'off' | 'starting' }
  | { status: 'failed'; errorMessage: string }
  /** `isPersisted` is true if `token` is persisted across app restarts. */
  | { status: 'on'; url: string; token: string; isPersisted: boolean }

export const gatewayRequests = {
  'gateway.get': defineRequest(z.undefined()).withResponse<GatewayState>(),
  'gateway.listCalls': defineRequest(z.undefined()).withResponse<GatewayCall[]>(),
  'gateway.restart': defineRequest(z.undefined()).withResponse<void>(),
  'gateway.regenerateToken': defineRequest(z.undefined()).withResponse<void>(),
}

export interface GatewayPushEvents {
  gateway: GatewayState
  /** Recent gateway calls, newest first. */
  traffic: GatewayCall[]
}
