// @module-tag models
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { createMessageClassifier } from '../../../../src/main/classification/embedding-classifier.ts'
import { chooseRole } from '../../../../src/main/classification/roles/choose-role.ts'
import { Embedder } from '../../../../src/main/embedding/embedder.ts'
import { resolveRoles } from '../../../../src/shared/routing/roles.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

const roles = resolveRoles({})
const classifier = createMessageClassifier({ log: { info() {}, warn() {} }, cacheDirectory: createTempDirectory() })

beforeAll(() => classifier.prepareRoles(roles))
afterAll(() => classifier.close())

async function selectRole(text, { lastExchange, attachments = [], hasWorkspace = false } = {}) {
  const classification = await classifier.classifyMessage(text, roles, lastExchange, { attachments, hasWorkspace })
  return chooseRole(classification, lastExchange?.role ?? 'default')
}

const trainingLog = readFileSync(join(import.meta.dirname, '../../../fixtures/routing/nccl-crash.txt'), 'utf8')
const serverLog = `Mar 02 09:00:01 web1 sshd[411]: Accepted publickey for deploy from 10.1.1.9 port 50122
Mar 02 09:00:07 web1 nginx[902]: nginx: [emerg] bind() to 0.0.0.0:443 failed (98: Address already in use)
Mar 02 09:00:07 web1 systemd[1]: nginx.service: Failed with result 'exit-code'.`
const stackTrace = `TypeError: user.getName is not a function
    at renderProfile (/srv/shop/src/profile.js:31:18)
    at Array.map (<anonymous>)
    at handleRequest (/srv/shop/src/router.js:102:9)`
const vagueQuestions = [
  "what's going on here?",
  'any idea?',
  'help',
  'why did this fail?',
  'explain this',
  'fix this',
  '这是怎么回事？',
  'Was ist hier los?',
]

describe.each([
  ['ml-worker', trainingLog],
  ['ops-worker', serverLog],
  ['code-worker', stackTrace],
])('a log for %s', (role, log) => {
  test.each(vagueQuestions)('selects the role when attached to %j', async (text) => {
    expect((await selectRole(text, { attachments: [{ name: 'output.log', excerpt: log }] })).role).toBe(role)
  })

  test.each(vagueQuestions)('selects the role when pasted after %j', async (text) => {
    expect((await selectRole(`${text}\n${log}`)).role).toBe(role)
  })

  test.each(['Write a sad poem about this', 'Напиши об этом грустное стихотворение'])(
    'does not override the topic of %j',
    async (text) => {
      const attachments = [{ name: 'output.log', excerpt: log }]
      expect((await selectRole(text, { attachments })).role).toBe('knowledge-worker')
      expect((await selectRole(`${text}\n${log}`)).role).toBe('knowledge-worker')
    },
  )
})

test('an attached log on another topic ends the current task', async () => {
  const lastExchange = {
    role: 'knowledge-worker',
    user: 'Write an email to decline the invitation',
    assistant: 'Dear Bo',
  }
  const attachments = [{ name: 'job-4471.log', excerpt: trainingLog }]
  expect((await selectRole('any idea why this died?', { lastExchange, attachments })).role).toBe('ml-worker')
})

test('an attachment without text does not change the role', async () => {
  const attachments = [{ name: 'Screenshot.png', excerpt: '' }]
  expect((await selectRole('Who painted this portrait?', { attachments })).role).toBe('knowledge-worker')
})

test.each([
  "what's the command to see which process is holding GPU 3?",
  'how do I find out who is hogging the GPUs on this box',
  '怎么查看哪个进程占用了显卡？',
])('%j selects ops-worker', async (text) => {
  expect((await selectRole(text)).role).toBe('ops-worker')
})

test.each([
  ['fix the failing accuracy test', 'code-worker'],
  ['the test for the loss function is red, make it pass', 'code-worker'],
  ['Repariere den fehlschlagenden Genauigkeitstest', 'code-worker'],
  ['review this PR', 'code-worker'],
  ['Who painted the Mona Lisa?', 'knowledge-worker'],
  ['Why does my validation loss rise after the third epoch?', 'ml-worker'],
  ['Restart nginx on the staging server', 'ops-worker'],
])('in a workspace, %j selects %s', async (text, role) => {
  expect((await selectRole(text, { hasWorkspace: true })).role).toBe(role)
})

test('a statistics question after small talk in Chinese selects ml-worker', async () => {
  const lastExchange = { role: 'default', user: '今天天气真不错', assistant: '是啊，很适合出去走走。' }
  const text = 'Model A gets 71.2 and B 72.0 on 1,319 items. Is that significant?'
  expect(await selectRole(text, { lastExchange })).toMatchObject({ role: 'ml-worker', source: 'classifier' })
  expect(await selectRole(text)).toMatchObject({ role: 'ml-worker', source: 'classifier' })
})

describe('after an agent run', () => {
  const lastExchange = {
    role: 'code-worker',
    user: 'Move the settings parser to its own module',
    assistant: 'I',
    toolNames: ['clarify', 'edit', 'bash'],
    outcome: 'stopped',
  }

  test.each([
    'what happened?',
    '¿qué pasó?',
    "that's wrong",
    'still wrong, you keep repeating yourself',
    'think harder, use the big model',
    'thanks, that was it',
    '고마워요!',
    'Danke, das hat geklappt!',
  ])('%j retains the role without the LLM fallback', async (text) => {
    expect(await selectRole(text, { lastExchange })).toMatchObject({ role: 'code-worker', source: 'continuation' })
  })
})

test('the previous message is not embedded again', async () => {
  const user = 'How do I parse a date in Kotlin?'
  await selectRole(user)
  const embedText = vi.spyOn(Embedder.prototype, 'embedText')
  onTestFinished(() => embedText.mockRestore())
  await selectRole('and with a time zone?', { lastExchange: { role: 'code-worker', user, assistant: 'Use parse.' } })
  expect(embedText.mock.calls).toEqual([['and with a time zone?']])
})
