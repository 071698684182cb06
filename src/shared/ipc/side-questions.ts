import { z } from 'zod'
import { MAX_MESSAGE_LENGTH } from '../chat/limits.ts'
import type { SidePanelView } from '../chat/side-questions.ts'
import { defineRequest } from './define-request.ts'

const conversationIdSchema = z.string().min(1).max(64)

export const sideQuestionRequests = {
  'side.get': defineRequest(z.strictObject({ conversationId: conversationIdSchema })).withResponse<SidePanelView>(),
  /** Resolves immediately. The reply is delivered in `side` push events. */
  'side.ask': defineRequest(
    z.strictObject({ conversationId: conversationIdSchema, text: z.string().max(MAX_MESSAGE_LENGTH) }),
  ).withResponse<void>(),
  'side.stop': defineRequest(z.strictObject({ conversationId: conversationIdSchema })).withResponse<void>(),
  /** Closes the panel and aborts the pending answer. Earlier exchanges reappear with the next question. */
  'side.dismiss': defineRequest(z.strictObject({ conversationId: conversationIdSchema })).withResponse<void>(),
}

export interface SideQuestionPushEvents {
  side: SidePanelView
}
