import { hash } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createApp } from '../../../src/main/app.ts'
import { previewRouting } from '../../../src/main/chat/route-preview.ts'
import { purgeExpiredConversations } from '../../../src/main/store/purge.ts'
import { createScriptedDataPaths, startTestApp } from '../../support/app.ts'
import { runCli } from '../../support/cli.ts'
import {
  difficultyTrainingExamples,
  roleTrainingExamples,
  toJsonLines,
} from '../../support/fixtures/training-examples.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

vi.setConfig({ testTimeout: 120_000 })

async function createAppWithClassifier() {
  const { dataPaths } = await createScriptedDataPaths()
  const app = createApp(dataPaths, { info() {}, warn: expect.unreachable })
  onTestFinished(() => app.close())
  await app.classifier.prepareRoles(app.settings.current.roles)
  const trainFromRows = async (rows) => {
    const file = join(dataPaths.directory, 'rows.jsonl')
    writeFileSync(file, toJsonLines(rows))
    return (await app.learning.trainFromFile(file)).attempts[0]
  }
  const rerouteMessage = async (text, role) => {
    const { id } = app.store.conversations.create()
    await app.chat.sendMessage(id, text)
    await (await app.chat.regenerateReply(app.chat.getView(id).messages[0].id, { role })).done
    return id
  }
  return {
    app,
    trainFromRows,
    rerouteMessage,
    predictRole: async (text) => (await previewRouting(app, text)).choice.role,
  }
}

test('a re-route applies without a refit to the same message and its paraphrases only', {
  tags: ['models'],
}, async () => {
  const { app, rerouteMessage, predictRole } = await createAppWithClassifier()
  const prompt = 'How do I reverse a linked list in Python?'
  const id = await rerouteMessage(prompt, 'knowledge')
  expect(await predictRole(prompt)).toBe('knowledge-worker')
  await expect
    .poll(() => predictRole('What is the way to reverse a linked list using Python?'))
    .toBe('knowledge-worker')
  expect(await predictRole('How do I parse a JSON file in Python?')).toBe('code-worker')
  await app.chat.deleteConversation(id)
  expect(await predictRole(prompt)).toBe('code-worker')
  app.store.conversations.restore(id)
  await rerouteMessage(prompt, 'ml')
  expect(await predictRole(prompt)).toBe('ml-worker')
})

test("changed feedback replaces the turn's example for the serving model pair", async () => {
  const { app, sendMessage, getMessages } = await startTestApp()
  const listExamples = () =>
    app.store.database.all('SELECT pair, efficient_ok FROM examples JOIN learners ON learner = learners.id')
  await sendMessage('Name the capital of Peru')
  const { id } = getMessages().at(-1)
  app.chat.setFeedback(id, 'up')
  app.chat.setFeedback(id, 'down')
  expect(listExamples()).toEqual([{ pair: 'box/small → box/large', efficient_ok: 0 }])
  app.chat.setFeedback(id, null)
  expect(listExamples()).toEqual([])
  await (await app.chat.regenerateReply(id, { tier: 'capable' })).done
  expect(listExamples()).toMatchObject([{ efficient_ok: 0 }])
})

test('erasing a conversation deletes its examples and fits and refits the remaining examples', {
  tags: ['models'],
}, async () => {
  const { app, trainFromRows, rerouteMessage } = await createAppWithClassifier()
  const id = await rerouteMessage('Where do quokkas sleep in winter?', 'ops')
  expect(await trainFromRows(roleTrainingExamples)).toMatchObject({ result: 'live', examples: 81 })
  await app.chat.deleteConversation(id)
  purgeExpiredConversations(app.store.database, Date.now() + 61_000)
  expect(app.learning.state.role).toEqual({ fromUse: 0, fromFiles: 80, fits: [] })
  await app.learning.runDueRefits()
  expect(app.learning.state.role.fits).toMatchObject([{ status: 'live', examples: 80 }])
  expect(readFileSync(app.dataPaths.database).includes('quokkas')).toBe(false)
})

test('rejects fits on random labels even if they score higher, and accepts a fit on 40 consistent rows', {
  tags: ['models'],
}, async () => {
  const { app, trainFromRows } = await createAppWithClassifier()
  const roles = app.settings.current.roles.map(({ name }) => name)
  const getRandomByte = (seed, text) => hash('sha256', `${seed} ${text}`, 'buffer')[0]
  const attempts = []
  for (let seed = 0; seed < 4; seed++) {
    attempts.push(
      await trainFromRows(
        roleTrainingExamples.map(({ text }) => ({ text, role: roles[getRandomByte(seed, text) % roles.length] })),
      ),
      await trainFromRows(
        difficultyTrainingExamples.map((row) => ({ ...row, efficient_ok: getRandomByte(seed, row.prompt) < 128 })),
      ),
    )
  }
  expect(attempts.filter(({ result }) => result === 'live')).toEqual([])
  expect(attempts.some(({ before, after }) => after > before)).toBe(true)
  app.learning.resetLearner('role')
  expect(await trainFromRows(roleTrainingExamples.filter((_, index) => index % 4 < 2))).toMatchObject({
    result: 'live',
    examples: 40,
  })
})

test('a difficulty fit applies only to its model pair', { tags: ['models'] }, async () => {
  const { app, trainFromRows } = await createAppWithClassifier()
  const predictDifficulty = async () => (await previewRouting(app, 'When should I prune peonies?')).decision.difficulty
  const untrainedDifficulty = await predictDifficulty()
  await trainFromRows(difficultyTrainingExamples)
  expect(await predictDifficulty()).toBeGreaterThan(untrainedDifficulty)
  await app.settings.applyEdits([{ path: ['tiers', 'capable', 'models'], value: ['box/other'] }])
  expect(await predictDifficulty()).toBe(untrainedDifficulty)
})

test('`learn` imports mixed rows idempotently without configured models, and `route` reflects the fit and its rollback', {
  tags: ['models'],
}, async () => {
  const dataDirectory = createTempDirectory()
  const input = toJsonLines([...roleTrainingExamples, ...difficultyTrainingExamples])
  const routePrompt = async () =>
    (await runCli(dataDirectory, ['route'], { input: '{"text":"When should I prune peonies?"}' })).parseRows()[0]
  const firstAttempts = (await runCli(dataDirectory, ['learn', '--json'], { input })).parseRows()
  expect(firstAttempts).toMatchObject([
    { added: 80, result: 'live' },
    { added: 80, result: 'live' },
  ])
  expect((await runCli(dataDirectory, ['learn', '--json'], { input })).parseRows()).toMatchObject(
    firstAttempts.map(({ after }) => ({ added: 0, examples: 80, result: 'not_better', before: after })),
  )
  expect(await routePrompt()).toMatchObject({ role: 'ops-worker', tier: 'capable' })
  await runCli(dataDirectory, ['learn', '--rollback', 'difficulty'])
  expect(await routePrompt()).toMatchObject({ role: 'ops-worker', tier: 'efficient' })
})
