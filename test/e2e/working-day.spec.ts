import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, type Page } from '@playwright/test'
import { Database } from '../../src/main/store/database.ts'
import type { Tier } from '../../src/shared/endpoints/models.ts'
import type { Label } from '../../src/shared/labels/labels.ts'
import { BUILT_IN_ROLES } from '../../src/shared/routing/roles.ts'
import { readAllLabels } from '../support/labels.ts'
import { createPdf } from '../support/pdf.ts'
import type { ScriptedReply, ScriptedRequest, ScriptedServer } from '../support/scripted-server.ts'
import { createTempDirectory } from '../support/temp-directory.ts'
import { getServedByLabel, getStopButton, selectWorkspace, sendMessage, waitForTurn } from './helpers/chat.ts'
import { approveToolCall, denyToolCall, getApprovalCard, getQuestionCard } from './helpers/prompts.ts'
import { createDataDirectory, createTestSettings, test } from './helpers/scripted-app.ts'
import { getButton } from './helpers/window.ts'

interface ScriptedTurn {
  text: string
  /** This and all later requests must contain each of `texts`. */
  attachment?: { name: string; buffer: Buffer; texts: string[] }
  expectedRole: string
  /** Omitted if either tier is a reasonable choice for `text`. */
  expectedTier?: Tier
  /** One reply per model call. Defaults to a single text reply that contains the turn number. */
  replies?: ScriptedReply[]
  /** Runs after the message is sent. `waitForLastCall` resolves when the server has received every scripted call. */
  interact?: (page: Page, waitForLastCall: () => Promise<void>) => Promise<void>
  /** Strings that the requests of all later turns must contain in this order, after `text`. */
  expectedHistory?: string[]
  /** True if `text` is a complaint, which labels the previous reply as rejected. */
  rejectsPreviousReply?: true
}

const TIER_MODELS: Record<Tier, string> = { efficient: 'fast', capable: 'coding' }
const ROLE_CLASSIFIER_MODEL = 'role-classifier'
const REPORT_PAGES = Array.from(
  { length: 25 },
  (_, index) => `Commuting survey, section ${index + 1}: ${300 + index} residents described their journey to work.`,
)
const CRASH_LOG = `Epoch 2/10 step 1840 loss=1.932 lr=2.0e-05
Traceback (most recent call last):
  File "train.py", line 212, in <module>
    loss.backward()
torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.50 GiB. GPU 0 has a total capacity of 79.15 GiB`
const CLARIFY_ANSWER = 'whatever the carrier contract on the staging server says'
const DENIAL_REASON = 'Do not publish anything today'
const STOPPED_MARKER = 'The user stopped this turn'

const createToolCallReply = (name: string, args: object): ScriptedReply => ({
  toolCalls: [{ id: `call_${name}`, name, arguments: args }],
})

const TURNS: ScriptedTurn[] = [
  {
    text: 'Good morning! For the rest of this chat, call me Priya and keep your answers short.',
    expectedRole: 'default',
    expectedTier: 'efficient',
  },
  {
    text: 'My Go service deadlocks under load when two goroutines update the cache, and the race detector finds nothing. Work out the root cause and redesign the locking.',
    expectedRole: 'code-worker',
    expectedTier: 'capable',
  },
  { text: 'would a read-write lock be enough there?', expectedRole: 'code-worker', expectedTier: 'capable' },
  { text: 'perfect, cheers', expectedRole: 'code-worker', expectedTier: 'efficient' },
  { text: 'oh, and a regression test for it?', expectedRole: 'code-worker', expectedTier: 'capable' },
  {
    text: 'How do I list the pods in the staging namespace with kubectl?',
    expectedRole: 'ops-worker',
    expectedTier: 'efficient',
  },
  {
    text: "nope, that's not what I asked for",
    expectedRole: 'ops-worker',
    expectedTier: 'capable',
    rejectsPreviousReply: true,
  },
  {
    text: 'Give me a short summary of this report',
    attachment: { name: 'commuting-survey.pdf', buffer: createPdf(...REPORT_PAGES), texts: REPORT_PAGES },
    expectedRole: 'knowledge-worker',
  },
  {
    text: 'Which learning rate and batch size should I use to fine-tune BERT for text classification?',
    expectedRole: 'ml-worker',
  },
  {
    text: 'Wie sehe ich unter Linux, welcher Dienst Port 8080 belegt?',
    expectedRole: 'ops-worker',
    expectedTier: 'efficient',
  },
  { text: 'Super, vielen Dank dir!', expectedRole: 'ops-worker', expectedTier: 'efficient' },
  { text: 'Python 里怎么反转一个字符串？', expectedRole: 'code-worker', expectedTier: 'efficient' },
  { text: '不对，你写错了', expectedRole: 'code-worker', expectedTier: 'capable', rejectsPreviousReply: true },
  { text: '¿Quién escribió Cien años de soledad?', expectedRole: 'knowledge-worker', expectedTier: 'efficient' },
  {
    text: 'The shipping cost test in this repo is failing, please fix it',
    expectedRole: 'code-worker',
    replies: [
      createToolCallReply('read', { path: 'shipping.js' }),
      createToolCallReply('clarify', { questions: [{ question: 'Which rate applies?', choices: ['Flat', 'Zoned'] }] }),
      createToolCallReply('edit', { path: 'shipping.js', old_string: 'weightKg * 3', new_string: 'weightKg * 4' }),
      createToolCallReply('bash', { command: 'echo publish-release' }),
      { text: 'Understood, next I will', end: 'hang' },
    ],
    interact: async (page) => {
      await expect(getQuestionCard(page)).toContainText('Which rate applies?')
      await sendMessage(page, CLARIFY_ANSWER)
      await expect(getApprovalCard(page)).toContainText('weightKg * 4')
      await approveToolCall(page)
      await expect(getApprovalCard(page)).toContainText('echo publish-release')
      await denyToolCall(page, DENIAL_REASON)
      await expect(page.getByText('Understood, next I will')).toBeVisible()
      await getStopButton(page).click()
    },
    expectedHistory: [
      'export const getShippingCost',
      'Which rate applies?',
      CLARIFY_ANSWER,
      'weightKg * 4',
      'echo publish-release',
      DENIAL_REASON,
      'Understood, next I will',
      STOPPED_MARKER,
    ],
  },
  { text: 'wait, what have you changed so far?', expectedRole: 'code-worker' },
  {
    text: 'Remove every Docker image and volume on the build server',
    expectedRole: 'ops-worker',
    replies: [{ hang: true }],
    interact: async (page, waitForLastCall) => {
      await waitForLastCall()
      await getStopButton(page).click()
    },
    expectedHistory: [STOPPED_MARKER],
  },
  { text: "What's the capital of Australia?", expectedRole: 'knowledge-worker', expectedTier: 'efficient' },
  {
    text: 'Validation loss rises after epoch 3 while training loss keeps falling. Is my model overfitting?',
    expectedRole: 'ml-worker',
    replies: [{ text: ['Probably, and the first remedy is', 200], end: 'die' }],
    expectedHistory: ['Probably, and the first remedy is'],
  },
  { text: 'you got cut off, keep going', expectedRole: 'ml-worker' },
  {
    text: 'Write a short email telling Marta that the demo moves to Friday',
    expectedRole: 'knowledge-worker',
    expectedTier: 'efficient',
  },
  { text: 'a bit warmer, please', expectedRole: 'knowledge-worker', expectedTier: 'efficient' },
  {
    text: 'can you give this one to a smarter model?',
    expectedRole: 'knowledge-worker',
    expectedTier: 'capable',
    rejectsPreviousReply: true,
  },
  {
    text: 'any idea why this died?',
    attachment: { name: 'job-4471.log', buffer: Buffer.from(CRASH_LOG), texts: [CRASH_LOG] },
    expectedRole: 'ml-worker',
    expectedTier: 'capable',
  },
  { text: 'Write up my standup notes from all that we covered today', expectedRole: 'knowledge-worker' },
]

/** Concatenates the contents and tool call arguments of `messages`. */
function formatTranscript(messages: ScriptedRequest['body']['messages']): string {
  return messages
    .flatMap(({ content, tool_calls = [] }) => [content, ...tool_calls.map((call) => call.function.arguments)])
    .join('\n')
}

/** Returns the first of `fragments` that does not occur in `transcript` after its predecessor. */
function findMissingFragment(transcript: string, fragments: string[]): string | undefined {
  let offset = 0
  return fragments.find((fragment) => {
    const index = transcript.indexOf(fragment, offset)
    offset = index + fragment.length
    return index < 0
  })
}

/** Returns the built-in role whose guidance occurs last in `transcript`. */
function findActiveRole(transcript: string): string | undefined {
  return Object.entries(BUILT_IN_ROLES)
    .map(([name, role]) => ({ name, index: transcript.lastIndexOf(role.system_prompt) }))
    .filter(({ index }) => index >= 0)
    .toSorted((left, right) => right.index - left.index)[0]?.name
}

/** Sends the message of `turn` and returns its reply requests, which exclude role classifier and judge calls. */
async function runTurn(page: Page, server: ScriptedServer, turn: ScriptedTurn, replies: ScriptedReply[]) {
  const requests: ScriptedRequest[] = []
  server.reply = (request) => {
    // An empty answer selects no role, so every role in this test comes from the on-device classifier.
    if (request.model === ROLE_CLASSIFIER_MODEL || !request.body.tools) return ''
    return replies[requests.push(request) - 1] ?? { status: 400, error: 'No scripted reply remains.' }
  }
  if (turn.attachment) {
    const { name, buffer } = turn.attachment
    await page.locator('input[type=file]').setInputFiles({ name, buffer, mimeType: 'text/plain' })
    await expect(page.getByRole('list', { name: 'Attachments' }).last()).toContainText(name)
    await expect(getButton(page, 'Send')).toBeEnabled()
  }
  await waitForTurn(page, async () => {
    await sendMessage(page, turn.text)
    await turn.interact?.(page, () => expect.poll(() => requests.length).toBe(replies.length))
  })
  return requests
}

function readLabelsByTurn(dataDirectory: string): Label[][] {
  const database = new Database(join(dataDirectory, 'turnout.db'))
  const labels = readAllLabels(database)
  database.close()
  return [...Map.groupBy(labels, ({ turn }) => turn).values()]
}

test('each request of a 25-message conversation has the expected role, model, history and prefix', async ({
  launchWindow,
  server,
}) => {
  test.slow()
  server.models = [...Object.values(TIER_MODELS), ROLE_CLASSIFIER_MODEL].map((name) => ({ name, window: 131_072 }))
  const { endpoints, tiers } = createTestSettings(server.url)
  const dataDirectory = createDataDirectory({
    endpoints,
    tiers,
    multi_role_router: { classifier: `dgx/${ROLE_CLASSIFIER_MODEL}` },
  })
  const workspace = createTempDirectory()
  writeFileSync(join(workspace, 'shipping.js'), 'export const getShippingCost = (weightKg) => weightKg * 3\n')
  const { app, page } = await launchWindow(dataDirectory)
  await selectWorkspace(app, page, workspace)

  const expectedHistory: string[] = []
  const expectedAttachmentTexts: string[] = []
  let previousRequest: ScriptedRequest | undefined
  for (const [index, turn] of TURNS.entries()) {
    const description = `Turn ${index + 1} (${turn.text.slice(0, 40)})`
    const defaultReplyText = `Answer ${index + 1}.`
    const replies = turn.replies ?? [{ text: defaultReplyText }]
    const requests = await runTurn(page, server, turn, replies)
    expect(requests, `${description}: model calls`).toHaveLength(replies.length)

    expectedHistory.push(turn.text)
    expectedAttachmentTexts.push(...(turn.attachment?.texts ?? []))
    for (const request of requests) {
      const transcript = formatTranscript(request.body.messages)
      expect.soft(findActiveRole(transcript), `${description}: role guidance`).toBe(turn.expectedRole)
      if (turn.expectedTier) expect.soft(request.model, `${description}: model`).toBe(TIER_MODELS[turn.expectedTier])
      expect(findMissingFragment(transcript, expectedHistory), `${description}: history`).toBeUndefined()
      expect(findMissingFragment(transcript, expectedAttachmentTexts), `${description}: files`).toBeUndefined()
      if (previousRequest) {
        const prefix = request.body.messages.slice(0, previousRequest.messages.length)
        expect.soft(prefix, `${description}: prefix`).toEqual(previousRequest.body.messages)
        expect.soft(request.body.tools, `${description}: tools`).toEqual(previousRequest.body.tools)
      }
      previousRequest = request
    }
    // An unanswered message must not be merged into the next one, where it would read as a current instruction.
    if (index > 0) expect.soft(requests[0].text, `${description}: last message`).not.toContain(TURNS[index - 1].text)
    if (!turn.replies) {
      const servedBy = await getServedByLabel(page).textContent()
      expect.soft(servedBy, `${description}: label`).toMatch(new RegExp(`^${turn.expectedRole} .*${requests[0].model}`))
    }
    expectedHistory.push(...(turn.expectedHistory ?? [defaultReplyText]))
  }

  expect(readFileSync(join(workspace, 'shipping.js'), 'utf8')).toContain('weightKg * 4')
  await expect(page.getByRole('note', { name: 'Compaction' })).toHaveCount(0)
  const labelsByTurn = readLabelsByTurn(dataDirectory)
  expect(labelsByTurn.map((labels) => labels.some(({ feedback }) => feedback === 'rejected'))).toEqual(
    TURNS.map((_, index) => TURNS[index + 1]?.rejectsPreviousReply ?? false),
  )
  expect(
    labelsByTurn.flatMap(([{ outcome }], index) => (outcome === 'completed' ? [] : [[index + 1, outcome]])),
  ).toEqual([
    [15, 'stopped'],
    [17, 'stopped'],
    [19, 'failed'],
  ])
})
