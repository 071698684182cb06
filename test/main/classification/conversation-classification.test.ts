// @module-tag models
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { createMessageClassifier } from '../../../src/main/classification/embedding-classifier.ts'
import { resolveRoles } from '../../../src/shared/routing/roles.ts'
import { readJsonLinesFile } from '../../support/read-json-lines.ts'

const roles = resolveRoles({})
const classifier = createMessageClassifier({ log: { info() {}, warn() {} } })
const readFixture = (name) => readJsonLinesFile(`test/fixtures/routing/${name}.jsonl`)
const classifyText = (text, lastExchange?, context?) => classifier.classifyMessage(text, roles, lastExchange, context)

const CODE_EXCHANGE = {
  role: 'code-worker',
  user: 'Write a function that merges overlapping intervals',
  assistant: 'Sort the intervals by start, then extend the last one while the next overlaps it.',
}

beforeAll(() => classifier.prepareRoles(roles), 120_000)
afterAll(() => classifier.close())

/** Returns the fraction of `rows` for which `predicate` resolves to true. */
async function computeMatchRatio(rows, predicate) {
  let matchCount = 0
  for (const row of rows) if (await predicate(row)) matchCount++
  return matchCount / rows.length
}

describe('intent', () => {
  test.each([
    "that's wrong",
    'still wrong, you keep repeating yourself',
    'think harder, use the big model',
    'can I get a smarter model on this',
    'switch to the capable tier',
    "That's wrong. Intervals that only touch, such as [1, 2] and [2, 3], must be merged as well, and the input list must stay unchanged.",
    'Das ist falsch. Die Funktion muss auch leere Listen akzeptieren und darf die Eingabe nicht verändern.',
  ])('%j is a complaint that continues the task', async (text) => {
    expect(await classifyText(text, CODE_EXCHANGE)).toMatchObject({ intent: 'complaint', continuation: true })
  })

  test.each(["what's wrong with this query?", 'The export button crashes the app when the table is empty'])(
    '%j is a request',
    async (text) => {
      expect((await classifyText(text, CODE_EXCHANGE)).intent).toBe('request')
    },
  )

  test.each(['thanks, that was it', '고마워요!', 'Danke, das hat geklappt!'])(
    '%j is easy small talk that retains the role',
    async (text) => {
      const classification = await classifyText(text, CODE_EXCHANGE)
      expect(classification).toMatchObject({ intent: 'small_talk', continuation: true })
      expect(classification.difficulty).toBeLessThan(0.5)
    },
  )

  test.each([
    'thanks, now add tests',
    'ok, continue',
    'continue',
    'yes, do it',
    'and the tests?',
    'no, use Postgres',
    'make it less apologetic',
    'summarise that',
    'but that seems too slow',
    'so which is better?',
    'use a cheaper model',
    'switch to a faster model',
    'use a smaller model',
    'Benutze ein billigeres Modell',
    'never mind',
    "I don't understand",
    'try again with a generator',
    'thanks! now prove the delete path too',
    'and its population?',
  ])('%j is a request that continues the task', async (text) => {
    expect(await classifyText(text, CODE_EXCHANGE)).toMatchObject({ intent: 'request', continuation: true })
  })

  test.each(["nope, doesn't compile", 'it throws a TypeError', 'that crashes on empty input'])(
    'the failure report %j continues the task',
    async (text) => {
      const { intent, continuation } = await classifyText(text, CODE_EXCHANGE)
      expect(intent).not.toBe('small_talk')
      expect(continuation).toBe(true)
    },
  )

  test.each([
    ['a completed reply', 'small_talk', {}, false],
    ['a question', 'request', { assistant: 'Shall I implement it?' }, false],
    ['a stopped reply', 'request', { outcome: 'stopped' }, false],
    ['a reply in a workspace', 'request', {}, true],
  ])('a thumbs-up after %s has the intent %s', async (_description, intent, overrides, hasWorkspace) => {
    const context = { attachments: [], hasWorkspace }
    expect(await classifyText('👍', { ...CODE_EXCHANGE, ...overrides }, context)).toMatchObject({
      intent,
      continuation: true,
    })
  })

  test('holdout complaints have precision above 0.95 and recall above 0.8', async () => {
    const rows = readFixture('intent-messages')
    const detectedRows = []
    for (const row of rows)
      if ((await classifyText(row.text, CODE_EXCHANGE)).intent === 'complaint') detectedRows.push(row)
    const countComplaints = (group) => group.filter(({ label }) => label === 'complaint').length
    expect(countComplaints(detectedRows) / detectedRows.length).toBeGreaterThan(0.95)
    expect(countComplaints(detectedRows) / countComplaints(rows)).toBeGreaterThan(0.8)
  })

  test.each([
    ['small_talk', { intent: 'small_talk', continuation: true }],
    ['continuation', { intent: 'request', continuation: true }],
    ['request', { intent: 'request', continuation: false }],
  ])('holdout messages labeled %s have recall above 0.8', async (label, expected) => {
    const rows = readFixture('intent-messages').filter((row) => row.label === label)
    const recall = await computeMatchRatio(rows, async ({ text }) => {
      const { intent, continuation } = await classifyText(text, CODE_EXCHANGE)
      return intent === expected.intent && continuation === expected.continuation
    })
    expect(recall).toBeGreaterThan(0.8)
  })
})

describe('continuation', () => {
  const conversations = readFixture('follow-ups')

  test.each([
    [0, 'I do not follow step 3'],
    [0, 'Why does the product have that form?'],
    [0, 'no, that is wrong, check your second case'],
    [1, 'what happens when it is full?'],
    [1, 'can you add comments'],
  ])('in conversation %i, %j is a continuation', async (conversationIndex, text) => {
    expect((await classifyText(text, conversations[conversationIndex].last)).continuation).toBe(true)
  })

  test('distinguishes follow-ups from small talk and new questions with accuracy above 0.85', async () => {
    const cases = conversations.flatMap(({ last, stay, leave }) =>
      [...stay, ...leave].map((text) => ({ last, text, isFollowUp: stay.includes(text) })),
    )
    const accuracy = await computeMatchRatio(cases, async ({ last, text, isFollowUp }) => {
      const { intent, continuation } = await classifyText(text, last)
      return (continuation && intent !== 'small_talk') === isFollowUp
    })
    expect(accuracy).toBeGreaterThan(0.85)
  })

  test('a question about a stopped agent run continues it', async () => {
    const lastExchange = { ...CODE_EXCHANGE, assistant: 'I', toolNames: ['edit_file', 'bash'], outcome: 'stopped' }
    expect(await classifyText('what happened?', lastExchange)).toMatchObject({ intent: 'request', continuation: true })
  })

  test.each([
    ['What is the capital of France?', CODE_EXCHANGE],
    ['so deploy it to kubernetes', CODE_EXCHANGE],
    [
      'Model A gets 71.2 and B 72.0 on 1,319 items. Is that significant?',
      { role: 'default', user: '你好，今天过得怎么样？', assistant: '很好，谢谢！' },
    ],
    ['Model A gets 71.2 and B 72.0 on 1,319 items. Is that significant?', undefined],
  ])('%j starts a new task', async (text, lastExchange) => {
    expect((await classifyText(text, lastExchange)).continuation).toBe(false)
  })
})

describe('difficulty', () => {
  const crashLog = {
    name: 'train.log',
    excerpt:
      '[rank3]: Watchdog caught collective operation timeout: WorkNCCL(OpType=ALLREDUCE)\ntorch.distributed.DistBackendError: NCCL error in ProcessGroupNCCL.cpp:1970',
  }

  test.each([
    'Draft a two-line Slack message saying the results will be a day late',
    'make it less apologetic',
    "what's the command to see which process is holding GPU 3?",
    'is a payslip accepted as proof of income',
    'Translate into German: Hello all, the garden party has moved to the community hall because rain is expected. Please bring a dish to share and let Maria know if you need a lift. Children are welcome.',
  ])('%j is easy, with or without a workspace', async (text) => {
    for (const hasWorkspace of [false, true])
      expect((await classifyText(text, undefined, { attachments: [], hasWorkspace })).difficulty).toBeLessThan(0.5)
  })

  test.each([
    ["what's going on here?", [crashLog], false],
    ['这是怎么回事？', [crashLog], false],
    ['Port our training loop from PyTorch to JAX', [], false],
    ['Rewrite our Express backend in Go', [], true],
    ['review this PR', [], true],
    ['revisa este PR', [], true],
    ['give a proof of the triangle inequality', [], false],
  ])('%j is hard', async (text, attachments, hasWorkspace) => {
    expect((await classifyText(text, undefined, { attachments, hasWorkspace })).difficulty).toBeGreaterThan(0.5)
  })

  test.each([
    ['difficulty-messages', 0.9],
    ['multilingual-difficulty-messages', 0.85],
  ])('holdout accuracy on %s is above %d', async (name, minAccuracy) => {
    const isCorrect = async ({ text, hard }) => (await classifyText(text)).difficulty > 0.5 === hard
    expect(await computeMatchRatio(readFixture(name), isCorrect)).toBeGreaterThan(minAccuracy)
  })

  test('covers at least 8 of 10 bins', async () => {
    const bins = new Set()
    for (const { text } of readFixture('difficulty-messages'))
      bins.add(Math.floor((await classifyText(text)).difficulty * 10))
    expect(bins.size).toBeGreaterThanOrEqual(8)
  })
})
