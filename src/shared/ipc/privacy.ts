import { z } from 'zod'
import type { PrivacyState } from '../privacy/findings.ts'
import { defineRequest } from './define-request.ts'

const idSchema = z.string().min(1).max(64)

export const privacyRequests = {
  'privacy.get': defineRequest(z.strictObject({ conversationId: idSchema })).withResponse<PrivacyState>(),
  /** `findingIds` is explicit, so that a finding not yet displayed to the user is never released. */
  'privacy.setReleased': defineRequest(
    z.strictObject({ conversationId: idSchema, findingIds: z.array(idSchema), released: z.boolean() }),
  ).withResponse<void>(),
  'privacy.setDeviceOnly': defineRequest(
    z.strictObject({ conversationId: idSchema, enabled: z.boolean() }),
  ).withResponse<void>(),
}
