import { expect, test } from 'vitest'
import { buildTimelineRows } from '../../../../src/renderer/chat/timeline/timeline-rows.ts'
import { getIncompleteReason, isFinalStep } from '../../../../src/renderer/chat/timeline/turn-completion.ts'
import { getArgumentPreview, getToolStatusBadge } from '../../../../src/renderer/chat/tools/tool-call-display.ts'
import type { Message, ToolMessage } from '../../../../src/shared/chat/conversation.ts'

const toolCall = { id: 'c', name: 'read', arguments: '{"path":"a.js"}' }
const createMessage = (kind: Message['kind'], fields = {}) => ({ kind, turn: 't', text: '', ...fields }) as Message
const userMessage = createMessage('user')
const toolCallReply = createMessage('assistant', { status: 'complete', toolCalls: [toolCall] })
const finalReply = createMessage('assistant', { status: 'complete', toolCalls: [], text: 'Done.' })
const createToolMessage = (fields = {}) =>
  createMessage('tool', {
    call: toolCall,
    status: 'done',
    args: null,
    result: { outcome: 'ok' },
    ...fields,
  }) as ToolMessage
const errorNotice = createMessage('notice', { topic: 'problem', text: 'Step limit.' })
const getStepRows = (messages: Message[], running = false) =>
  buildTimelineRows(messages, running).filter((row) => row.kind === 'step')

test('groups a reply and its tool calls into one row, and only the last row ends the turn', () => {
  const rows = getStepRows([
    userMessage,
    toolCallReply,
    createToolMessage(),
    errorNotice,
    createToolMessage(),
    createMessage('summary'),
    finalReply,
    userMessage,
    finalReply,
  ])
  expect(rows.map((row) => [row.tools.length, row.warnings.length, isFinalStep(row)])).toEqual([
    [2, 1, false],
    [0, 0, true],
    [0, 0, true],
  ])
})

test('a step with tool calls ends its turn only if that turn is not running', () => {
  expect(
    getStepRows(
      [userMessage, toolCallReply, createToolMessage(), userMessage, toolCallReply, createToolMessage()],
      true,
    ).map(isFinalStep),
  ).toEqual([true, false])
})

test('reports the reason when a turn ends after a tool call without a final reply', () => {
  const getUnfinishedReason = (...trailingMessages: Message[]) =>
    getStepRows([userMessage, toolCallReply, ...trailingMessages]).map(getIncompleteReason)[0]
  expect(getUnfinishedReason(createToolMessage({ result: { outcome: 'stopped' } }))).toBe('You stopped this run.')
  expect(getUnfinishedReason(createToolMessage({ status: 'interrupted', result: null }))).toMatch(/interrupted/)
  expect(getUnfinishedReason(createToolMessage(), errorNotice)).toBe('Step limit.')
  expect(getUnfinishedReason(createToolMessage())).toMatch(/ended before/)
  expect(getStepRows([userMessage, finalReply, errorNotice]).map(getIncompleteReason)).toEqual([null])
})

test('a user message is marked as answered when a compaction summary precedes the reply', () => {
  expect(buildTimelineRows([userMessage, createMessage('summary'), finalReply], false)[0]).toMatchObject({
    answered: true,
  })
  expect(buildTimelineRows([userMessage, createMessage('summary')], false)[0]).toMatchObject({
    answered: false,
    running: false,
  })
})

test('displays the executed arguments of a tool call, or the raw text if they are malformed', () => {
  expect(getArgumentPreview(createToolMessage())).toBe('a.js')
  expect(getArgumentPreview(createToolMessage({ args: { content: 'x', path: 'b.js' } }))).toBe('b.js')
  expect(getArgumentPreview(createToolMessage({ call: { ...toolCall, arguments: '{"path":' } }))).toBe('{"path":')
})

test.each([
  [{ result: { outcome: 'ok' } }, undefined],
  [{ result: { outcome: 'blocked', hook: '/data/hooks/guard.ts' } }, 'Blocked by guard.ts'],
  [{ result: { outcome: 'denied' } }, 'Denied'],
  [{ result: { outcome: 'error', exitCode: 2 } }, 'Exit 2'],
  [{ result: { outcome: 'stopped', exitCode: 143 } }, 'Stopped'],
  [{ status: 'interrupted', result: null }, 'Interrupted'],
  [{ status: 'waiting', result: null }, 'Waiting for you'],
  [{ call: { ...toolCall, name: 'clarify' }, text: '{"outcome":"timed_out","responses":[]}' }, 'Timed out'],
])('the tool message %j has the status label %s', (fields, text) => {
  expect(getToolStatusBadge(createToolMessage(fields), true)?.text).toBe(text)
})
