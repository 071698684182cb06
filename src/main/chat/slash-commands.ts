import type { NoticeMessage } from '../../shared/chat/conversation.ts'
import { getRoleByName } from '../../shared/chat/role-names.ts'
import {
  findSessionId,
  getCurrentRoleSession,
  getOrCreateRoleSession,
  type RoleSession,
} from './roles/role-sessions.ts'
import type { TurnDependencies } from './turn/turn-dependencies.ts'
import type { TurnTimeline } from './turn/turn-timeline.ts'

const USAGE = 'Use /role list, /role switch <name> or /role auto on|off.'

/** Parses `/role` or `/btw` and its arguments. Returns null for any other `text`, including unknown commands. */
export function parseSlashCommand(text: string): { name: string; argumentText: string } | null {
  const [commandText, name] = /^\s*\/(role|btw)(?!\S)/i.exec(text) ?? []
  return commandText && name ? { name: name.toLowerCase(), argumentText: text.slice(commandText.length).trim() } : null
}

/**
 * Executes `/role` and adds its output to `timeline`. Throws an error listing the valid values if `argumentText` is
 * invalid.
 */
export function runRoleCommand(
  { store, settings }: TurnDependencies,
  timeline: TurnTimeline,
  argumentText: string,
): NoticeMessage {
  const { roles, multi_role_router: router } = settings.current
  const conversation = store.conversations.get(timeline.conversationId)
  const currentSession = getCurrentRoleSession(timeline.path, roles)
  const addNotice = (
    text: string,
    topic: NoticeMessage['topic'] = 'command',
    roleSession: RoleSession = currentSession,
  ): NoticeMessage => timeline.addMessage<NoticeMessage>({ kind: 'notice', topic, ...roleSession, text })
  const [subcommand = '', argument, extra] = (argumentText || 'list').split(/\s+/, 3)
  if (extra !== undefined) throw new Error(USAGE)

  switch (subcommand.toLowerCase()) {
    case 'list': {
      const lines = roles.map(({ name, enabled }) => {
        const sessionId = findSessionId(timeline.path, name)
        const annotations = [
          name === currentSession.role && 'current',
          !enabled && 'off',
          sessionId ? `session ${sessionId}` : 'no session',
        ]
        return `${name}: ${annotations.filter(Boolean).join(', ')}`
      })
      return addNotice(
        [...lines, `Automatic routing is ${(conversation.autoRole ?? router.auto) ? 'on' : 'off'}.`].join('\n'),
      )
    }
    case 'switch': {
      if (argument === undefined) break
      const { name } = getRoleByName(roles, argument)
      // Update the role pin too, or the next message would switch back to the pinned role.
      if (conversation.pins.role)
        store.conversations.update(conversation.id, { pins: { ...conversation.pins, role: name } })
      return addNotice(`Switched to ${name}.`, 'role_switch', getOrCreateRoleSession(timeline.path, name))
    }
    case 'auto': {
      const state = argument?.toLowerCase()
      if (state !== 'on' && state !== 'off') break
      const pins = state === 'on' ? { ...conversation.pins, role: undefined } : undefined
      store.conversations.update(conversation.id, { autoRole: state === 'on', pins })
      return addNotice(`Automatic routing is ${state} for this conversation.`)
    }
  }
  throw new Error(USAGE)
}
