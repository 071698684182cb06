/** Route session and tool event factories for tests. */
import { RouteSession } from '../../src/main/routing/route-session.ts'
import { settingsSchema } from '../../src/shared/settings/settings.ts'

export const createToolEvent = (name, args, content, overrides = {}) => ({
  name,
  arguments: JSON.stringify(args),
  content,
  ...overrides,
})
export const createMakeEvent = (output) => createToolEvent('bash', { command: 'make' }, output)
export const createReadEvent = (path = 'a.py', content = 'x = 1') => createToolEvent('read', { path }, content)
export const createEditEvent = (text = 'b') =>
  createToolEvent('edit', { path: 'a.py', old: 'a', new: text }, 'Edited a.py')

export const EASY_MESSAGE = { difficulty: 0.1, continuation: false }
export const CONTINUATION_MESSAGE = { difficulty: 0.1, continuation: true }
export const COMPLAINT_MESSAGE = { difficulty: 0.1, continuation: true, intent: 'complaint' }
export const SMALL_TALK_MESSAGE = { difficulty: 0.1, continuation: true, intent: 'small_talk' }

/** Creates a session for `route` that resumes `savedState`, or else starts a turn with `EASY_MESSAGE`. */
export function createTestRouteSession(route, settings = {}, savedState = null) {
  const session = new RouteSession(settingsSchema.parse({ ...settings, routes: { mine: route } }), 'mine', savedState)
  if (!savedState) session.startTurn(EASY_MESSAGE, 'Fix it')
  return session
}

export const formatVerdict = (escalate, overrides = {}) =>
  JSON.stringify({
    reason: 'Seen.',
    category: escalate ? 'repetition' : 'none',
    new_evidence: true,
    escalate,
    ...overrides,
  })
