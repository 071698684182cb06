import { randomUUID } from 'node:crypto'
import type { Message } from '../../../shared/chat/conversation.ts'
import { DEFAULT_ROLE, type Role, resolveEnabledRole } from '../../../shared/routing/roles.ts'
import { findHookSessionIds } from '../../agent/history.ts'

/**
 * A role and its session id. Sessions have no table: each message stores both, and session state is derived from the
 * active path.
 */
export interface RoleSession {
  role: string
  session: string
}

/** Returns whether `message` sets the current session: a routed user message or a `/role switch` notice. */
function isSessionAssignment(message: Message): boolean {
  return message.kind === 'user' ? message.choice !== null : isRoleSwitch(message)
}

function isRoleSwitch(message: Message): boolean {
  return message.kind === 'notice' && message.topic === 'role_switch'
}

/** Returns the id of the last session of `role` on `path`, or null. Sessions that a hook created are excluded. */
export function findSessionId(path: readonly Message[], role: string): string | null {
  const hookSessionIds = findHookSessionIds(path)
  const assignment = path.findLast(
    (message) => isSessionAssignment(message) && message.role === role && !hookSessionIds.has(message.session),
  )
  return assignment?.session ?? null
}

/**
 * Returns the existing session of `role`, or generates a new id.
 */
export function getOrCreateRoleSession(path: readonly Message[], role: string): RoleSession {
  return { role, session: findSessionId(path, role) ?? `${role}-${randomUUID().slice(0, 8)}` }
}

/**
 * Returns the session in effect at the end of `path`. Falls back to the default role if its role was removed or
 * disabled.
 */
export function getCurrentRoleSession(path: readonly Message[], roles: readonly Role[]): RoleSession {
  const assignment = path.findLast(isSessionAssignment)
  const { name: role } = resolveEnabledRole(roles, assignment?.role ?? DEFAULT_ROLE)
  return assignment?.role === role ? { role, session: assignment.session } : getOrCreateRoleSession(path, role)
}

/** Resolves a `sessionId` returned by a hook. An unknown id inherits the role of `currentSession`. */
export function resolveRoleSessionById(
  path: readonly Message[],
  sessionId: string,
  currentSession: RoleSession,
): RoleSession {
  const assignment = path.findLast((message) => isSessionAssignment(message) && message.session === sessionId)
  return { role: assignment?.role ?? currentSession.role, session: sessionId }
}

/** Returns the role of a `/role switch` that no routed message follows yet, or null. */
export function getPendingRoleSwitch(path: readonly Message[]): string | null {
  const lastAssignment = path.findLast(isSessionAssignment)
  return lastAssignment && isRoleSwitch(lastAssignment) ? lastAssignment.role : null
}
