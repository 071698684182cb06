// @module-tag models
import { once } from 'node:events'
import { join } from 'node:path'
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { createApp } from '../../../src/main/app.ts'
import { EMBEDDING_MODEL } from '../../../src/main/embedding/embedding-model.ts'
import { LearnerStore } from '../../../src/main/learning/learner-store.ts'
import { resolveDataPaths } from '../../../src/main/platform/data-paths.ts'
import { Database } from '../../../src/main/store/database.ts'
import { createBackup, restoreBackup } from '../../../src/main/transfer/index.ts'
import { runCli, startCli } from '../../support/cli.ts'
import { difficultyTrainingExamples, roleTrainingExamples } from '../../support/fixtures/training-examples.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

vi.setConfig({ testTimeout: 120_000 })

const REROUTED_TEXT = 'How do I reverse a linked list in Python?'
const PARAPHRASE = 'What is the way to reverse a linked list using Python?'
const GARDENING_TEXT = 'When should I prune peonies?'

const createDataPaths = () => resolveDataPaths({ TURNOUT_HOME: createTempDirectory() })
const classifyText = (app, text) => app.classifier.classifyMessage(text, app.settings.current.roles)
const classifyAllTexts = (app) =>
  Promise.all([REROUTED_TEXT, PARAPHRASE, GARDENING_TEXT].map((text) => classifyText(app, text)))
const listExamples = (app) => app.store.database.all('SELECT * FROM examples')
const listLiveFits = ({ learning: { state } }) =>
  [...state.role.fits, ...state.difficulty.fits].filter(({ status }) => status === 'live')

async function openApp(dataPaths) {
  const app = createApp(dataPaths, { info() {}, warn: expect.unreachable })
  await app.classifier.prepareRoles(app.settings.current.roles)
  return app
}

const backupFile = join(createTempDirectory(), 'backup.zip')
let untrainedClassification: object
let trainedClassifications: object[]
let trainedExamples: object[]

// Back up a trained database as another model would have written it: other dimensions, and incompatible fits.
beforeAll(async () => {
  const dataPaths = createDataPaths()
  const app = await openApp(dataPaths)
  untrainedClassification = await classifyText(app, GARDENING_TEXT)
  const { id } = app.store.conversations.create()
  app.learning.recordReroute({ conversation: id, turn: 'turn', text: REROUTED_TEXT }, 'knowledge-worker')
  const roleExamples = roleTrainingExamples.map(({ text, role }) => ({
    text,
    role: role.replace(/^ops$/, 'ops-worker'),
  }))
  const difficultyExamples = difficultyTrainingExamples.map(({ prompt, ...outcomes }) => ({
    text: prompt,
    ...outcomes,
  }))
  await app.learning.refitLearner('role', '', roleExamples)
  await app.learning.refitLearner('difficulty', '', difficultyExamples)
  expect(listLiveFits(app)).toHaveLength(2)
  trainedClassifications = await classifyAllTexts(app)
  trainedExamples = listExamples(app)
  await app.close()

  const database = new Database(dataPaths.database)
  database.run("UPDATE examples SET embedding_model = 'other', vector = ?", Buffer.from(Float32Array.of(1, 0).buffer))
  database.run("UPDATE fits SET embedding_model = 'other', whole = '{}', trial = '{}'")
  database.close()
  await createBackup(dataPaths, backupFile)
})

async function openRestoredApp() {
  const dataPaths = createDataPaths()
  await restoreBackup(dataPaths, backupFile)
  const app = await openApp(dataPaths)
  onTestFinished(() => app.close())
  return app
}

test('vectors and fits of another model are ignored, then recomputed from the stored text', async () => {
  const app = await openRestoredApp()
  expect(listLiveFits(app)).toEqual([])
  expect(await classifyText(app, GARDENING_TEXT)).toEqual(untrainedClassification)
  expect(await classifyText(app, REROUTED_TEXT)).toMatchObject({ corrected: true })
  expect(await classifyText(app, PARAPHRASE)).not.toHaveProperty('corrected')

  await app.learning.runDueRefits()
  expect(listExamples(app)).toEqual(trainedExamples)
  expect(await classifyAllTexts(app)).toEqual(trainedClassifications)
  const listFitModels = () => app.store.database.all('SELECT embedding_model FROM fits')
  expect(listFitModels()).toEqual(Array(2).fill({ embedding_model: EMBEDDING_MODEL.id }))
  await app.learning.runDueRefits()
  expect(listFitModels()).toHaveLength(2)
})

test('the first `turnout route` after a model change uses the recomputed fits, and the second recomputes nothing', async () => {
  const dataPaths = createDataPaths()
  await restoreBackup(dataPaths, backupFile)
  const runRouteCommand = () =>
    runCli(dataPaths.directory, ['route'], { input: JSON.stringify({ text: GARDENING_TEXT }) })
  const firstRun = await runRouteCommand()
  expect(firstRun.parseRows()).toMatchObject([{ role: 'ops-worker', tier: 'capable' }])
  expect(firstRun.stderr).toContain('Updating the learned routing')
  expect(await runRouteCommand()).toMatchObject({ code: 0, stderr: '' })
})

test('`turnout serve` recomputes the fits before it listens', async () => {
  const dataPaths = createDataPaths()
  await restoreBackup(dataPaths, backupFile)
  const child = startCli(dataPaths.directory, ['serve', '--port', '0'])
  onTestFinished(() => void child.kill())
  await once(child.stdout, 'data')
  const database = new Database(dataPaths.database)
  onTestFinished(() => database.close())
  expect(database.all('SELECT status, embedding_model FROM fits')).toEqual(
    Array(2).fill({ status: 'accepted', embedding_model: EMBEDDING_MODEL.id }),
  )
})

test('without an accepted fit, corrections are embedded again and no fit is trained', async () => {
  const app = await openRestoredApp()
  app.store.database.run("UPDATE fits SET status = 'rolled_back'")
  await app.learning.runDueRefits()
  expect(await classifyText(app, PARAPHRASE)).toMatchObject({ corrected: true })
  expect(listLiveFits(app)).toEqual([])
  expect(app.store.database.all('SELECT changes FROM learners')).toEqual([{ changes: 0 }, { changes: 0 }])
})

test('a reset also deletes a fallback fit of another model', async () => {
  const app = await openRestoredApp()
  const learnerStore = new LearnerStore(app.store.database)
  learnerStore.resetLearner('role', '')
  learnerStore.resetLearner('difficulty', 'box/small → box/large')
  expect(app.store.database.all('SELECT id FROM fits')).toEqual([])
})
