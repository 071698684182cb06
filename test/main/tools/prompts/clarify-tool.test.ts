import * as fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import { createClarifyTool } from '../../../../src/main/tools/prompts/clarify-tool.ts'
import { ToolError } from '../../../../src/main/tools/tool.ts'
import { getRowDigits, parseAnswerText } from '../../../../src/shared/chat/parse-answer.ts'
import { startTestApp } from '../../../support/app.ts'
import { COLOUR_QUESTION, createPromptQueue } from '../../../support/prompt-queue.ts'

const MULTI_SELECT_QUESTION = { ...COLOUR_QUESTION, multi_select: true }
const NUMERIC_QUESTION = { question: 'How many replicas?', choices: ['2', '4', '8'] }
const OPEN_QUESTION = { question: 'Name?' }

afterEach(() => vi.useRealTimers())

test.each([
  [COLOUR_QUESTION, '2', 'Green'],
  [COLOUR_QUESTION, ' ２. ', 'Green'],
  [COLOUR_QUESTION, 'dark BLUE', 'Dark blue'],
  [COLOUR_QUESTION, 'Red (Recommended)', 'Red'],
  [COLOUR_QUESTION, 'Skip', null],
  [MULTI_SELECT_QUESTION, '1,3', ['Red', 'Dark blue']],
  [MULTI_SELECT_QUESTION, '1 3 1', ['Red', 'Dark blue']],
  [MULTI_SELECT_QUESTION, 'green, dark blue', ['Green', 'Dark blue']],
  [COLOUR_QUESTION, 'whichever the logo uses', 'whichever the logo uses'],
  [COLOUR_QUESTION, '2 shades lighter than green', '2 shades lighter than green'],
  [COLOUR_QUESTION, '和标志一样的颜色，谢谢', '和标志一样的颜色，谢谢'],
  [COLOUR_QUESTION, 'Red, green', 'Red, green'],
  [COLOUR_QUESTION, '336699', '336699'],
  [COLOUR_QUESTION, ',', ','],
  [MULTI_SELECT_QUESTION, 'red, but only for errors', ['red, but only for errors']],
  [MULTI_SELECT_QUESTION, '1、3', ['Red', 'Dark blue']],
  [NUMERIC_QUESTION, '2', '2'],
  [NUMERIC_QUESTION, '２.', '2'],
  [NUMERIC_QUESTION, '4', '4'],
  [NUMERIC_QUESTION, '8', '8'],
  [NUMERIC_QUESTION, '1', '2'],
  [NUMERIC_QUESTION, '6', '6'],
  [{ ...NUMERIC_QUESTION, multi_select: true }, '2, 4', ['2', '4']],
  [{ ...NUMERIC_QUESTION, choices: ['2 GPUs', '4 GPUs', '8 GPUs'] }, '2', '2 GPUs'],
  [{ ...NUMERIC_QUESTION, choices: ['2.7', '3.12', '1.0'] }, '2', '3.12'],
  [{ ...NUMERIC_QUESTION, choices: ['2 GPUs', 'None'] }, '2', 'None'],
  [OPEN_QUESTION, '7', '7'],
  [OPEN_QUESTION, 'skip', null],
])('for question %j, input %j yields answer %j', async (question, text, answer) => {
  const { prompts, callClarify } = createPromptQueue()
  const { result } = await callClarify({ questions: [question] })
  expect(prompts.handleComposerText('a', text)).toBe(true)
  expect(await result).toMatchObject({
    outcome: 'submitted',
    responses: [{ status: answer === null ? 'skipped' : 'answered', user_response: answer }],
  })
  expect(prompts.pending).toEqual([])
})

test.each([
  [COLOUR_QUESTION, '9'],
  [COLOUR_QUESTION, '0'],
  [COLOUR_QUESTION, '1,2'],
  [MULTI_SELECT_QUESTION, '1,9'],
])('for question %j, input %j is rejected and the prompt remains pending', async (question, text) => {
  const { prompts, callClarify } = createPromptQueue()
  await callClarify(question)
  expect(() => prompts.handleComposerText('a', text)).toThrow('Pick from 1 to 3')
  expect(prompts.pending).toHaveLength(1)
})

test('each text answers one question, and a number is literal after selecting Other', async () => {
  const { prompts, callClarify } = createPromptQueue()
  const { result } = await callClarify({ questions: [COLOUR_QUESTION, COLOUR_QUESTION] })
  for (const text of ['Mauve', '4', '2']) prompts.handleComposerText('a', text)
  expect((await result).responses.map((response) => response.user_response)).toEqual(['Mauve', '2'])
})

test.each([
  [
    ['Red', 'Green'],
    [[1], [2], [3]],
  ],
  [
    ['2', '4', '8'],
    [[2, 1], [4], [8, 3], []],
  ],
  [
    ['16', '1'],
    [[], [1, 2], [3]],
  ],
])('the rows of choices %j have digits %j', (choices, expectedDigits) => {
  expect(expectedDigits.map((_, rowIndex) => getRowDigits(choices, rowIndex))).toEqual(expectedDigits)
})

test('parseAnswerText returns only valid, unique choice indexes', () => {
  const token = fc.oneof(fc.constantFrom('red', 'GREEN', 'skip', ',', ' '), fc.nat(6).map(String), fc.string())
  fc.assert(
    fc.property(fc.array(token), fc.boolean(), (tokens, multiSelect) => {
      const parsed = parseAnswerText({ ...COLOUR_QUESTION, multiSelect }, tokens.join(' '), false)
      if (parsed.type !== 'choices') return true
      expect(parsed.choiceIndexes).toEqual(
        [...new Set(parsed.choiceIndexes)].filter((choiceIndex) => choiceIndex in COLOUR_QUESTION.choices),
      )
      return multiSelect ? parsed.choiceIndexes.length > 0 : parsed.choiceIndexes.length === 1
    }),
    { seed: 1, numRuns: 1000 },
  )
})

test('parseAnswerText maps any list of choice numbers to their indexes', () => {
  const indexLists = fc.array(fc.nat(2), { minLength: 1 })
  fc.assert(
    fc.property(indexLists, fc.constantFrom(',', ' ', ', '), (choiceIndexes, separator) => {
      const text = choiceIndexes.map((choiceIndex) => choiceIndex + 1).join(separator)
      expect(parseAnswerText({ ...COLOUR_QUESTION, multiSelect: true }, text, false)).toEqual({
        type: 'choices',
        choiceIndexes: [...new Set(choiceIndexes)],
      })
    }),
    { seed: 1 },
  )
})

test.each([
  ['no question', {}],
  ['six questions', { questions: Array(6).fill(OPEN_QUESTION) }],
  ['a blank question', { question: ' ' }],
  ['a non-string choice', { ...OPEN_QUESTION, choices: [{}] }],
  ['only blank choices', { ...OPEN_QUESTION, choices: [' ', ''] }],
  ['a choice over 8,000 characters', { ...OPEN_QUESTION, choices: ['x'.repeat(8001)] }],
])('throws ToolError for %s', async (_, args) => {
  await expect(createPromptQueue().callClarify(args)).rejects.toThrow(ToolError)
})

test.each([
  { question: 'Q', choices: [' a (Recommended)', '', 'b', 'b', 'c', 'd', 'e'] },
  { question: 'Q', choices: '["a","b","c","d"]', multi_select: 'false' },
  { questions: '[{"question":"Q","options":["a","b","c","d"],"multi_select":null}]' },
  { questions: ['Q'], choices: ['a', 'b', 'c', 'd'] },
])('normalizes %j to a single question', async (args) => {
  const { prompts, callClarify } = createPromptQueue()
  await callClarify(args)
  expect(prompts.pending[0].questions).toEqual([{ question: 'Q', choices: ['a', 'b', 'c', 'd'], multiSelect: false }])
  expect(createClarifyTool(prompts).parameters).toMatchObject({
    properties: { questions: { type: 'array', maxItems: 5 } },
  })
})

test('composer text answers the oldest prompt of the same conversation', async () => {
  const { prompts, callClarify } = createPromptQueue()
  await callClarify({ question: 'Elsewhere' }, { conversationId: 'b' })
  await callClarify({ question: 'First' })
  await callClarify({ question: 'Second' })
  prompts.handleComposerText('a', 'yes')
  expect(prompts.pending.map(({ questions }) => questions[0].question)).toEqual(['Elsewhere', 'Second'])
  expect([prompts.cancelPrompts('a'), prompts.cancelPrompts('a'), prompts.close()]).toEqual([1, 0, 1])
})

test('rejects duplicate and late answers, and preserves answers submitted before an abort', async () => {
  const { prompts, callClarify, getLatestPromptId, abortController } = createPromptQueue()
  const { result } = await callClarify({ questions: [COLOUR_QUESTION, COLOUR_QUESTION] })
  const id = getLatestPromptId()
  expect([prompts.answerQuestion(id, 0, [1], ''), prompts.answerQuestion(id, 0, [1], '')]).toEqual([true, false])
  abortController.abort()
  expect(prompts.answerQuestion(id, 1, [1], '')).toBe(false)
  expect(await result).toMatchObject({
    outcome: 'cancelled',
    responses: [{ user_response: 'Green' }, { status: 'unanswered', user_response: null }],
  })
})

test("a question's timeout starts at the head of the queue, and an approval has no timeout", async () => {
  vi.useFakeTimers()
  const { prompts, callClarify, requestApproval } = createPromptQueue()
  void requestApproval({ tool: 'bash', args: { command: 'ls' } })
  const { result } = await callClarify(OPEN_QUESTION)
  vi.advanceTimersByTime(1e8)
  prompts.denyCall(prompts.pending[0].id, '')
  expect(prompts.pending[0].expiresAt).toBe(Date.now() + 600_000)
  vi.advanceTimersByTime(600_000)
  expect((await result).outcome).toBe('timed_out')
  expect([prompts.pending.length, vi.getTimerCount()]).toEqual([0, 0])
})

test.each([0, -1, 1e10])('a clarify_timeout of %d disables the timeout', async (clarify_timeout) => {
  vi.useFakeTimers()
  const { prompts, callClarify } = createPromptQueue({ agent: { clarify_timeout } })
  await callClarify(OPEN_QUESTION)
  vi.runAllTimers()
  expect(prompts.pending).toMatchObject([{ expiresAt: null }])
})

test('without a frontend, a question resolves as undelivered and an approval as denied', async () => {
  const { callClarify, requestApproval } = createPromptQueue({ attached: false })
  expect((await (await callClarify(OPEN_QUESTION)).result).outcome).toBe('undelivered')
  expect(await requestApproval({ tool: 'bash', args: { command: 'ls' } })).toMatchObject({ outcome: 'denied' })
})

test('a slash command does not resolve a pending question, and the next message does', async () => {
  const toolCalls = [{ name: 'clarify', arguments: OPEN_QUESTION }]
  const { app, sendMessage } = await startTestApp({
    settings: { multi_role_router: { auto: false } },
    reply: ({ messages, text }) => (messages.at(-1).role === 'tool' ? text : { toolCalls }),
  })
  app.prompts.attachFrontend()
  const turn = sendMessage('Go')
  await expect.poll(() => app.prompts.pending, { timeout: 10_000 }).toHaveLength(1)
  await sendMessage('/role')
  await sendMessage('/tmp')
  expect((await turn).text).toContain('"user_response":"/tmp"')
})
