import type { FailedAttempt, ModelId, ServingModel, Tier, TokenUsage, ToolCall } from '../endpoints/models.ts'
import type { Decision, RoleChoice } from '../routing/routing.ts'
import type { ToolResult } from './tools.ts'

/** User overrides of the routing decisions. */
export interface Pins {
  role?: string | undefined
  tier?: Tier | undefined
  model?: ModelId | undefined
  route?: string | undefined
}

export interface Conversation {
  id: string
  title: string
  updatedAt: number
  /** The id of the last message on the active path. */
  head: string | null
  pins: Pins
  /** Set by `/role auto`. If null, `multi_role_router.auto` applies. */
  autoRole: boolean | null
  draft: string
  /** The working directory for tools. If null, only `clarify` and MCP tools are available. */
  workspace: string | null
}

interface MessageNode {
  id: string
  conversation: string
  parent: string | null
  turn: string
  /** The role and session in effect when this message was added. */
  role: string
  session: string
  createdAt: number
  text: string
  /** Set on the last message of an unfinished turn, unless that is a reply whose `status` already says so. */
  ending?: TurnEnding
}

export type TurnEnding = 'stopped' | 'failed' | 'step_limit'

/** Sent after a message's text instead of in the system prompt, so that the prompt prefix never changes. */
export interface TurnNote {
  date?: string
  /** The instructions of the role that takes over. An empty string revokes the previous ones. */
  guidance?: string
}

/** The exchanges that version 0.1.0 copied from other sessions. They are on the same path, so they are never sent. */
interface Handoff {
  exchanges: { role: string; user: string; assistant: string; attachments?: Attachment[] }[]
  /** The number of older exchanges that did not fit. */
  omitted: number
  /** True if an exchange was truncated to fit. */
  shortened: boolean
}

/**
 * Metadata of a file attached to a message. The content is in the `attachments` row with this `id` and is never loaded
 * by the renderer. Its `content` BLOB is UTF-8 for text and the encoded bytes for an image.
 */
export interface Attachment {
  /** The hex-encoded SHA-256 of the content. */
  id: string
  name: string
  /** A PDF has kind `text`, because only its extracted text is stored. */
  kind: 'text' | 'image'
  /** One of `text/plain`, `image/png` or `image/jpeg`. */
  mediaType: string
  /** The content size in bytes. */
  bytes: number
}

/** A reference to a stored attachment. */
export type AttachmentRef = Pick<Attachment, 'id' | 'name'>

export interface UserMessage extends MessageNode {
  kind: 'user'
  attachments?: Attachment[]
  /** The overrides that apply to this message only. Absent if there are none. */
  pins?: Pins
  /** Absent until the message is classified. */
  intent?: 'request' | 'complaint' | 'small_talk'
  /** Null until a role is assigned. */
  choice: RoleChoice | null
  /** The previous role if this message switched sessions, and otherwise null. */
  switchedFrom: string | null
  /** Null, except in messages stored by version 0.1.0. */
  handoff: Handoff | null
  /** True if this message was sent with only the history of its own session. */
  isolated?: true
  note?: TurnNote
  /**
   * Set if the message exceeded every context window or has images that no model supports. It is excluded from later
   * requests.
   */
  refused?: true
}

export type ReplyStatus = 'streaming' | 'complete' | 'length' | 'stopped' | 'failed' | 'interrupted'

/** A judge's review of a reply. `text` is stored only in the conversation, not in labels. */
export interface ReplyReview {
  judge: 'escalation' | 'advisor'
  /** `escalate` and `redo` supersede the reply: it is displayed collapsed and its tool calls are not executed. */
  verdict: 'approve' | 'redo' | 'escalate' | 'failed'
  text: string
}

export interface AssistantMessage extends MessageNode {
  kind: 'assistant'
  reasoning: string
  toolCalls: ToolCall[]
  status: ReplyStatus
  error: string | null
  decision: Decision | null
  /** Null until a model produces output. */
  served: ServingModel | null
  attempts: FailedAttempt[]
  usage: TokenUsage | null
  firstTokenMs: number | null
  durationMs: number | null
  feedback: Feedback | null
  review?: ReplyReview
}

/** Displayed in the timeline and never sent to a model. `text` is plain text and may contain newlines. */
export interface NoticeMessage extends MessageNode {
  kind: 'notice'
  topic: 'command' | 'role_switch' | 'problem'
}

/** One entry of the preceding reply's `toolCalls`. A step's tool messages have the same order as `toolCalls`. */
export interface ToolMessage extends MessageNode {
  kind: 'tool'
  call: ToolCall
  /**
   * `waiting` means queued or awaiting user input. `interrupted` means that the process terminated before the call
   * finished.
   */
  status: 'waiting' | 'running' | 'done' | 'interrupted'
  /** The final arguments after hooks were applied. Null until then. */
  args: Record<string, unknown> | null
  /** Null until `status` is `done`. The result's content is stored in `text`. */
  result: Omit<ToolResult, 'content'> | null
  durationMs: number | null
}

/** Records a compaction: `text` replaces the messages before `keptFrom`. */
export interface SummaryMessage extends MessageNode {
  kind: 'summary'
  /** The id of the oldest retained message, excluding this turn's user message. Null if none was retained. */
  keptFrom: string | null
  /** The number of messages that the summary replaces. The next two fields are request size estimates. */
  replaced: number
  tokensBefore: number
  tokensAfter: number
  /** True if the summary covers the sessions of all roles, instead of only its own. */
  shared?: true
  /** The context window that the summary was written for, or null if unknown. A larger one is sent the originals. */
  contextWindow?: number | null
  /** Restates the notes of the replaced messages. */
  note?: TurnNote
}

export type Message = UserMessage | AssistantMessage | ToolMessage | SummaryMessage | NoticeMessage

export type Feedback = 'up' | 'down'

export type TurnOutcome = 'completed' | 'stopped' | 'failed' | 'interrupted'

/** The current stage of a running turn. */
export interface TurnStage {
  name: 'routing' | 'asking_classifier' | 'compacting' | 'waiting_for_model' | 'streaming' | 'judging' | 'running_tools'
  /** The model involved in this stage, or null. */
  detail: string | null
  since: number
}

export interface QueuedMessage {
  turn: string
  text: string
  attachments: Attachment[]
}

/** The data that the renderer needs to display one conversation. */
export interface ConversationView {
  conversation: Conversation
  /** The active path, oldest first. */
  messages: Message[]
  /** Maps the id of each path message that has siblings to the ids of all its versions, oldest first. */
  versions: Record<string, string[]>
  stage: TurnStage | null
  queued: QueuedMessage[]
}

export interface ConversationSummary {
  id: string
  title: string
  updatedAt: number
  running: boolean
  /** True if the conversation is pinned to the top of the list. */
  pinned: boolean
}

/** A delta that updates a copy of the list to `revision`: remove `staleIds`, then insert or replace `upserted`. */
export interface ConversationListChanges {
  revision: number
  staleIds: string[]
  upserted: ConversationSummary[]
}
