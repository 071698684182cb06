import { z } from 'zod'
import { type ConversationParameters, conversationParametersSchema } from '../settings/generation-parameters.ts'
import { defineRequest } from './define-request.ts'

const conversationShape = { conversationId: z.string().min(1).max(64) }

export const parameterRequests = {
  'parameters.get': defineRequest(z.strictObject(conversationShape)).withResponse<ConversationParameters>(),
  /** Replaces all parameters of the conversation. They apply from its next turn. */
  'parameters.set': defineRequest(
    z.strictObject({ ...conversationShape, parameters: conversationParametersSchema }),
  ).withResponse<void>(),
}
