import { expect, test } from 'vitest'
import { buildTimelineRows } from '../../../src/renderer/chat/timeline/timeline-rows.ts'
import { getIncompleteReason, isFinalStep } from '../../../src/renderer/chat/timeline/turn-completion.ts'
import { buildUpdateRouteEdits, isCustomRoute } from '../../../src/renderer/routes/route-edits.ts'
import {
  getNonDefaultValues,
  isFieldRelevant,
  ROUTE_FIELDS,
  toRouteDraft,
  validateRouteDraft,
} from '../../../src/renderer/routes/route-fields.ts'
import { generateUniqueName } from '../../../src/renderer/settings/unique-name.ts'
import type { Message } from '../../../src/shared/chat/conversation.ts'
import { BUILT_IN_ROUTES, routeSchema } from '../../../src/shared/routing/routes.ts'

const userMessage = { kind: 'user' } as Message
const createReply = (tier: string | null, fields = {}) =>
  ({ kind: 'assistant', status: 'complete', toolCalls: [], served: tier && { tier }, ...fields }) as unknown as Message
const getStepRows = (messages: Message[], running = false) =>
  buildTimelineRows(messages, running).filter((row) => row.kind === 'step')

test('marks a tier change within a turn, skipping steps with no serving model', () => {
  const rows = getStepRows([
    userMessage,
    createReply('efficient'),
    createReply(null),
    createReply('capable'),
    createReply('capable'),
    userMessage,
    createReply('efficient'),
  ])
  expect(rows.map((row) => row.switchedTier)).toEqual([null, null, 'capable', null, null])
})

test('a reply with a redo verdict is not the final reply of its turn', () => {
  const turnMessages = [userMessage, createReply('efficient', { review: { verdict: 'redo' } })]
  expect(getStepRows(turnMessages, true).map(isFinalStep)).toEqual([false])
  expect(getStepRows(turnMessages).map(getIncompleteReason)[0]).toMatch(/ended before/)
})

test.each(Object.values(BUILT_IN_ROUTES))(
  'the default $type form has a description for each field, is valid and writes no values',
  (route) => {
    expect(ROUTE_FIELDS[route.type].filter(({ description }) => !description)).toEqual([])
    expect(getNonDefaultValues(route.type, toRouteDraft(route))).toEqual({})
    expect(validateRouteDraft(route.type, toRouteDraft(route)).size).toBe(0)
    expect(isCustomRoute(route.type, route)).toBe(false)
  },
)

test('omits empty values and values equal to the default after parsing, and retains zero', () => {
  expect(getNonDefaultValues('auto', { threshold: ' 0.50', warm_tokens: ' ', hold_turns: '0' })).toEqual({
    hold_turns: 0,
  })
})

test('validation errors use readable messages and refer to other fields by title', () => {
  expect(validateRouteDraft('auto', { threshold: 'half' }).get('threshold')).toBe('Write a number.')
  expect(validateRouteDraft('escalation', { strong_max_calls: '1' }).get('strong_max_calls')).toContain(
    '“Fewest capable calls”',
  )
})

test('updating a route edits only the changed keys and deletes a key reset to its default', () => {
  const route = routeSchema.parse({ type: 'auto', threshold: 0.2, hold_turns: 5 })
  expect(
    buildUpdateRouteEdits('mine', route, { ...toRouteDraft(route), threshold: '0.5', handoff_notes: 'false' }),
  ).toEqual([{ path: ['routes', 'mine', 'threshold'] }, { path: ['routes', 'mine', 'handoff_notes'], value: false }])
})

test('the judge field of a stage route is relevant only when classifier is true', () => {
  const getRelevantKeys = (classifier: string) =>
    ROUTE_FIELDS.stage.filter((field) => isFieldRelevant(field, { classifier })).map(({ key }) => key)
  expect(getRelevantKeys('false')).not.toContain('judge')
  expect(getRelevantKeys('true')).toContain('judge')
})

test('generateUniqueName appends a numeric suffix to an existing name', () => {
  expect(generateUniqueName('auto', Object.keys(BUILT_IN_ROUTES))).toBe('auto-2')
})
