import { z } from 'zod'
import type {
  Attachment,
  AttachmentRef,
  Conversation,
  ConversationListChanges,
  ConversationSummary,
  ConversationView,
} from '../chat/conversation.ts'
import { MAX_MESSAGE_LENGTH, MAX_TITLE_LENGTH } from '../chat/limits.ts'
import type { TurnEvent } from '../chat/turn-events.ts'
import { TIERS } from '../endpoints/models.ts'
import { modelIdSchema, nameSchema } from '../settings/settings.ts'
import { defineRequest } from './define-request.ts'

const idSchema = z.string().min(1).max(64)
const textSchema = z.string().max(MAX_MESSAGE_LENGTH)
const workspaceSchema = z.string().min(1).max(4096).nullable()
const fileNameSchema = z.string().min(1).max(1024)
const attachmentsSchema = z.array(z.object({ id: idSchema, name: fileNameSchema }))
const fileShape = { name: fileNameSchema, bytes: z.instanceof(Uint8Array) }
/** Null selects the draft of the new conversation, which has no id yet. */
const draftConversationIdSchema = idSchema.nullable()
const pinsSchema = z.strictObject({
  role: nameSchema.optional(),
  tier: z.enum(TIERS).optional(),
  model: modelIdSchema.optional(),
  route: nameSchema.optional(),
})

export const chatRequests = {
  /** Returns the first `limit` conversations: pinned first, then most recently used. */
  'conversations.list': defineRequest(z.strictObject({ limit: z.int().min(1) })).withResponse<ConversationSummary[]>(),
  'conversations.getChanges': defineRequest(
    z.strictObject({ since: z.int().min(0) }),
  ).withResponse<ConversationListChanges>(),
  'conversations.pin': defineRequest(z.strictObject({ id: idSchema, pinned: z.boolean() })).withResponse<void>(),
  'conversations.create': defineRequest(
    z.strictObject({ pins: pinsSchema, workspace: workspaceSchema.optional() }),
  ).withResponse<Conversation>(),
  /**
   * Returns null if `id` does not exist. With `newestOnly`, a long conversation's path starts at one of its last user
   * messages.
   */
  'conversations.open': defineRequest(
    z.strictObject({ id: idSchema, newestOnly: z.boolean().optional() }),
  ).withResponse<ConversationView | null>(),
  /** `pins` replaces all existing pins of the conversation. */
  'conversations.update': defineRequest(
    z.strictObject({
      id: idSchema,
      title: z.string().trim().min(1).max(MAX_TITLE_LENGTH).optional(),
      pins: pinsSchema.optional(),
      draft: textSchema.optional(),
      workspace: workspaceSchema.optional(),
    }),
  ).withResponse<Conversation>(),
  /** Opens the native directory dialog. Returns null if it is cancelled. */
  'workspaces.selectDirectory': defineRequest(z.undefined()).withResponse<string | null>(),
  /** Returns the recent workspace paths that still exist, most recently used first. */
  'workspaces.listRecent': defineRequest(z.undefined()).withResponse<string[]>(),
  /** `conversations.restore` can undo the deletion for one minute. */
  'conversations.delete': defineRequest(z.strictObject({ id: idSchema })).withResponse<void>(),
  'conversations.restore': defineRequest(z.strictObject({ id: idSchema })).withResponse<void>(),
  /** Activates the newest branch that contains `messageId`. */
  'conversations.showVersion': defineRequest(z.strictObject({ messageId: idSchema })).withResponse<ConversationView>(),

  'attachments.listDraft': defineRequest(z.strictObject({ conversationId: draftConversationIdSchema })).withResponse<
    Attachment[]
  >(),
  'attachments.add': defineRequest(
    z.strictObject({ conversationId: draftConversationIdSchema, ...fileShape }),
  ).withResponse<void>(),
  /** Returns the file's content as it would be sent to a model, without storing it. */
  'attachments.preview': defineRequest(z.strictObject(fileShape)).withResponse<{
    mediaType: string
    content: Uint8Array<ArrayBuffer>
  }>(),
  /** Stores a file for use in the `attachments` of `turn.redo`. */
  'attachments.store': defineRequest(
    z.strictObject({ conversationId: idSchema, ...fileShape }),
  ).withResponse<AttachmentRef>(),
  'attachments.remove': defineRequest(
    z.strictObject({ conversationId: draftConversationIdSchema, attachments: attachmentsSchema }),
  ).withResponse<void>(),
  /** Moves the remaining attachments of the new-conversation draft to the newly created `conversationId`. */
  'attachments.moveDraft': defineRequest(z.strictObject({ conversationId: idSchema })).withResponse<void>(),
  'attachments.read': defineRequest(z.strictObject({ id: idSchema })).withResponse<Uint8Array<ArrayBuffer> | null>(),

  /** Resolves once `text` is stored. Queues the message if a turn is running. */
  'turn.send': defineRequest(
    z.strictObject({ conversationId: idSchema, text: textSchema, attachments: attachmentsSchema.optional() }),
  ).withResponse<void>(),
  /**
   * Reruns the turn of `messageId` (a user message or its reply) on a new branch. `role` re-routes it, `tier` or `model`
   * retries on that tier or model, and `text` edits the user message. The message's earlier overrides are retained.
   */
  'turn.redo': defineRequest(
    z.strictObject({
      messageId: idSchema,
      role: nameSchema.optional(),
      tier: z.enum(TIERS).optional(),
      model: modelIdSchema.optional(),
      text: textSchema.optional(),
      attachments: attachmentsSchema.optional(),
    }),
  ).withResponse<void>(),
  'turn.stop': defineRequest(z.strictObject({ conversationId: idSchema })).withResponse<void>(),
  'turn.cancelQueued': defineRequest(
    z.strictObject({ turnId: idSchema, toDraft: z.boolean().optional() }),
  ).withResponse<void>(),
  'turn.setFeedback': defineRequest(
    z.strictObject({ messageId: idSchema, feedback: z.enum(['up', 'down']).nullable() }),
  ).withResponse<void>(),
}

/** A queued message that was appended to the stored draft of its conversation. */
export interface RestoredDraft {
  conversationId: string
  text: string
  /** The stored draft, including `text`. */
  draft: string
}

export interface ChatPushEvents {
  restoredDraft: RestoredDraft
  turn: TurnEvent
  /**
   * The conversation list changed. `isExternal` is true if the change came from outside the chat service, such as
   * another process that shares the data directory.
   */
  conversations: { isExternal: boolean }
}
