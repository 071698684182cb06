import type { UserMessage } from '../../../shared/chat/conversation.ts'
import type { Role } from '../../../shared/routing/roles.ts'
import type { Settings } from '../../../shared/settings/settings.ts'
import type { ContextWindowRange } from './context-windows.ts'
import type { TurnRoute } from './turn-route.ts'
import type { TurnTimeline } from './turn-timeline.ts'

/** The state of a turn after its role and route are selected. */
export interface TurnContext {
  readonly runId: string
  readonly timeline: TurnTimeline
  /** The settings at the start of the turn. */
  readonly settings: Settings
  readonly userMessage: UserMessage
  readonly role: Role
  readonly route: TurnRoute
  readonly workspace: string | null
  readonly signal: AbortSignal
  contextWindows: ContextWindowRange
}
