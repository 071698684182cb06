import { userInfo } from 'node:os'
import type { Pins, UserMessage } from '../../../shared/chat/conversation.ts'
import { resolveEnabledRole } from '../../../shared/routing/roles.ts'
import type { RoleChoice, RoleSource } from '../../../shared/routing/routing.ts'
import type { Settings } from '../../../shared/settings/settings.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { findHookSessionIds, getHistoryScope } from '../../agent/history.ts'
import { emitPreRoute } from '../../hooks/pre-route.ts'
import type { RoleSelection } from '../../routing/start-turn.ts'
import { getElapsedMs } from '../../util/timing.ts'
import type { TurnDependencies } from '../turn/turn-dependencies.ts'
import type { TurnTimeline } from '../turn/turn-timeline.ts'
import { runRoleRouter } from './role-router.ts'
import {
  getOrCreateRoleSession,
  getPendingRoleSwitch,
  type RoleSession,
  resolveRoleSessionById,
} from './role-sessions.ts'

interface RoleAssignmentInput {
  timeline: TurnTimeline
  settings: Settings
  message: UserMessage
  /** Per-message pins, which take precedence over the conversation's pins. */
  pins: Pins
  /** The result of the on-device classification. */
  initialSelection: RoleSelection
  /** The `performance.now()` value before classification. */
  startTime: number
  signal: AbortSignal
}

interface RoleAssignment {
  roleSession: RoleSession
  source: RoleSource
}

/** Returns an empty string if the user id has no account entry, as in some containers. */
function getUsername(): string {
  try {
    return userInfo().username
  } catch {
    return ''
  }
}

/** Returns the first enabled role among the message pin, a pending `/role switch` and the conversation pin, or null. */
function getManualRole({ store }: TurnDependencies, { timeline, settings, pins }: RoleAssignmentInput): string | null {
  const candidates = [
    pins.role,
    getPendingRoleSwitch(timeline.path),
    store.conversations.get(timeline.conversationId).pins.role,
  ]
  return candidates.find((name) => settings.roles.some((role) => role.name === name && role.enabled)) ?? null
}

/** Returns the session selected by a `message:pre_route` hook or else by the role router. Both share one timeout. */
async function selectAutomaticSession(
  dependencies: TurnDependencies,
  input: RoleAssignmentInput,
  currentSession: RoleSession,
): Promise<RoleAssignment> {
  const { hooks, dispatch, sideQuestions } = dependencies
  const { timeline, settings, message, initialSelection } = input
  const { conversationId } = timeline
  const handlers = await hooks.getPreRouteHandlers(conversationId, input.signal)
  const isRouterEnabled = initialSelection.source !== 'auto_off' && getManualRole(dependencies, input) === null
  const timeoutSeconds = settings.hooks.pre_route_timeout
  const timeoutSignal = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000))
  const signal = AbortSignal.any([input.signal, timeoutSignal])
  const reportSkippedHook = (name: string, reason: string): void => {
    if (input.signal.aborted) return
    const detail = timeoutSignal.aborted ? `no result within hooks.pre_route_timeout (${timeoutSeconds} s)` : reason
    timeline.addErrorNotice(`${name} was skipped: ${detail}`)
  }

  const sessionId = await emitPreRoute(
    handlers,
    {
      platform: 'desktop',
      user_id: getUsername(),
      chat_id: conversationId,
      thread_id: null,
      chat_type: 'dm',
      session_id: currentSession.session,
      session_key: conversationId,
      message: message.text,
    },
    { signal, onError: ({ name }, error) => reportSkippedHook(`message:pre_route in ${name}`, getErrorMessage(error)) },
  )
  if (sessionId !== null) {
    const roleSession = resolveRoleSessionById(timeline.path, sessionId, currentSession)
    const isRoleEnabled = resolveEnabledRole(settings.roles, roleSession.role).name === roleSession.role
    return { roleSession: isRoleEnabled ? roleSession : currentSession, source: 'hook' }
  }
  if (!isRouterEnabled || signal.aborted) {
    const source = initialSelection.role === currentSession.role ? initialSelection.source : 'doubt'
    return { roleSession: switchRoleSession(timeline, currentSession, { role: currentSession.role, source }), source }
  }
  const { role, source } = await runRoleRouter(
    { dispatch, sideQuestions, settings, timeline },
    message,
    initialSelection,
    signal,
  )
  if (signal.aborted) reportSkippedHook('The role router', getErrorMessage(signal.reason))
  return { roleSession: switchRoleSession(timeline, currentSession, { role, source }), source }
}

/** A message that no hook claims stays in a hook's session only if it continues the previous message. */
function switchRoleSession(
  { path }: TurnTimeline,
  currentSession: RoleSession,
  { role, source }: Pick<RoleChoice, 'role' | 'source'>,
): RoleSession {
  const canStay = source === 'continuation' || !findHookSessionIds(path).has(currentSession.session)
  return role === currentSession.role && canStay ? currentSession : getOrCreateRoleSession(path, role)
}

/** In order of precedence: the user's selection, a hook, the role router, the current session. */
async function selectRoleSession(dependencies: TurnDependencies, input: RoleAssignmentInput): Promise<RoleAssignment> {
  const { timeline, message } = input
  const currentSession: RoleSession = { role: message.role, session: message.session }
  const assignment = await selectAutomaticSession(dependencies, input, currentSession)
  // Read the manual role last, because the user can select one while the hooks or the role router are running.
  timeline.syncWithStore()
  const manualRole = getManualRole(dependencies, input)
  return manualRole
    ? {
        roleSession: switchRoleSession(timeline, currentSession, { role: manualRole, source: 'manual' }),
        source: 'manual',
      }
    : assignment
}

/** Assigns a role and session to a new user message. */
export async function assignRole(dependencies: TurnDependencies, input: RoleAssignmentInput): Promise<RoleChoice> {
  const { timeline, settings, message, initialSelection, startTime, signal } = input
  const precedingMessages = timeline.path.slice(0, timeline.path.indexOf(message))
  const previousUserMessage = precedingMessages.findLast(({ kind }) => kind === 'user')
  const { roleSession, source } = await selectRoleSession(dependencies, input)
  signal.throwIfAborted()
  const choice: RoleChoice = { ...initialSelection, role: roleSession.role, source, ms: getElapsedMs(startTime) }

  const { isShared } = getHistoryScope(
    [...precedingMessages, { ...message, ...roleSession, choice }],
    roleSession.session,
    settings,
  )
  timeline.updateMessage(message, {
    ...roleSession,
    choice,
    intent: choice.intent ?? 'request',
    switchedFrom:
      previousUserMessage && previousUserMessage.session !== roleSession.session ? previousUserMessage.role : null,
    ...(!isShared && { isolated: true }),
  })
  return choice
}
