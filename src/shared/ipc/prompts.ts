import { z } from 'zod'
import { MAX_MESSAGE_LENGTH } from '../chat/limits.ts'
import { APPROVAL_SCOPES, type ApprovalGrant, type Prompt } from '../chat/prompts.ts'
import { defineRequest } from './define-request.ts'

const idSchema = z.string().min(1).max(64)
const textSchema = z.string().max(MAX_MESSAGE_LENGTH)

/** Requests with a boolean response return false if the prompt is no longer pending. */
export const promptRequests = {
  /** Returns the pending prompts, oldest first. */
  'prompts.list': defineRequest(z.undefined()).withResponse<Prompt[]>(),
  /**
   * `selectedIndexes` refers to the choices, and `text` is a free-text answer. If both are empty, the question is skipped.
   */
  'prompts.answer': defineRequest(
    z.strictObject({
      id: idSchema,
      questionIndex: z.int().min(0),
      selectedIndexes: z.array(z.int().min(0)).max(10),
      text: textSchema,
    }),
  ).withResponse<boolean>(),
  'prompts.dismiss': defineRequest(z.strictObject({ id: idSchema })).withResponse<boolean>(),
  'prompts.allow': defineRequest(
    z.strictObject({ id: idSchema, scope: z.enum(APPROVAL_SCOPES) }),
  ).withResponse<boolean>(),
  'prompts.deny': defineRequest(z.strictObject({ id: idSchema, reason: textSchema })).withResponse<boolean>(),
  /** Returns the approval grants, newest first. */
  'grants.list': defineRequest(z.undefined()).withResponse<ApprovalGrant[]>(),
  'grants.revoke': defineRequest(z.strictObject({ id: z.int() })).withResponse<void>(),
}

export interface PromptPushEvents {
  prompts: Prompt[]
  /** Sent when a notification is clicked. The payload is the conversation id. */
  openConversation: string
}
