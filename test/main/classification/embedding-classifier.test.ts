// @module-tag models
import { execFile } from 'node:child_process'
import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { createMessageClassifier } from '../../../src/main/classification/embedding-classifier.ts'
import { Embedder } from '../../../src/main/embedding/embedder.ts'
import { installEmbeddingModel } from '../../../src/main/embedding/install-embedding-model.ts'
import { resolveRoles } from '../../../src/shared/routing/roles.ts'
import { readJsonLinesFile } from '../../support/read-json-lines.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const getFixturePath = (name) => join(import.meta.dirname, '../../fixtures/routing', name)
const log = { info() {}, warn() {} }
const tempDirectory = createTempDirectory()
const cacheDirectory = join(tempDirectory, 'vectors')
const classifier = createMessageClassifier({ log, cacheDirectory })

const createRoles = (descriptions) =>
  resolveRoles(Object.fromEntries(Object.entries(descriptions).map(([name, description]) => [name, { description }])))
const builtInRoles = resolveRoles({})
const customRoles = createRoles(JSON.parse(readFileSync(getFixturePath('custom-roles.json'), 'utf8')))
const messages = readJsonLinesFile(getFixturePath('role-messages.jsonl'))
const customMessages = readJsonLinesFile(getFixturePath('custom-role-messages.jsonl'))

beforeAll(() => classifier.prepareRoles(builtInRoles))
afterAll(() => classifier.close())

async function classifyText(text, roles = builtInRoles) {
  await classifier.prepareRoles(roles)
  return classifier.classifyMessage(text, roles)
}

/** Returns the role assigned to `text` in a new conversation, without the LLM fallback. */
async function predictRole(text, roles = builtInRoles) {
  const { ranking, isConfident, continuation } = await classifyText(text, roles)
  return isConfident && !continuation ? ranking[0].role : 'default'
}

async function measureAccuracy(rows, roles) {
  let correctCount = 0
  for (const { text, role } of rows) if ((await predictRole(text, roles)) === role) correctCount++
  return correctCount / rows.length
}

function createTestClassifier(options = {}) {
  const testClassifier = createMessageClassifier({ log, cacheDirectory, ...options })
  onTestFinished(() => testClassifier.close())
  return testClassifier
}

describe('role classification', () => {
  test('accuracy on holdout messages exceeds 0.88 with the built-in roles', async () => {
    expect(await measureAccuracy(messages, builtInRoles)).toBeGreaterThan(0.88)
  })

  test('accuracy exceeds 0.88 for custom roles that have only a description', async () => {
    expect(await measureAccuracy(customMessages, customRoles)).toBeGreaterThan(0.88)
  })

  test('accuracy exceeds 0.8 for both custom and built-in roles when they are combined', async () => {
    expect(await measureAccuracy(customMessages, [...builtInRoles, ...customRoles])).toBeGreaterThan(0.8)
    expect(await measureAccuracy(messages, [...builtInRoles, ...customRoles])).toBeGreaterThan(0.8)
  })

  test('accuracy exceeds 0.8 with paraphrased built-in descriptions', async () => {
    const roles = createRoles({
      'code-worker': 'Software engineering',
      'knowledge-worker': 'Research and writing',
      'ml-worker': 'ML and AI',
      'ops-worker': 'Deployment, servers and Docker',
      default: 'Chit-chat',
    })
    expect(await measureAccuracy(messages, roles)).toBeGreaterThan(0.8)
  })

  test('a built-in role with an unrelated description does not use its built-in examples', async () => {
    const roles = builtInRoles.map((role) =>
      role.name === 'ops-worker' ? { ...role, description: 'Baking and cakes' } : role,
    )
    expect(await predictRole('my sponge cake sank in the oven', roles)).toBe('ops-worker')
    expect(await predictRole('Pod stuck in CrashLoopBackOff', roles)).not.toBe('ops-worker')
  })

  test('matches a role that has only a name or one example', async () => {
    const addedRoles = resolveRoles({ astrology: {}, team: { examples: ['What is the status of project Heron?'] } })
    expect(await predictRole('what does my horoscope say', [...builtInRoles, ...addedRoles])).toBe('astrology')
    expect(await predictRole('any news on project Heron', [...builtInRoles, ...addedRoles])).toBe('team')
  })

  test('an unmatched message ranks `default` first, or is not confident without that role', async () => {
    const roles = createRoles({ chef: 'Recipes and cooking', default: 'Whatever is left over' })
    expect((await classifyText('who won the 1966 world cup', roles)).ranking[0].role).toBe('default')
    expect((await classifyText('who won the 1966 world cup', roles.slice(0, 1))).isConfident).toBe(false)
  })

  test.each([
    ['파이썬에서 리스트를 정렬하는 방법', 'code-worker'],
    ['法国的首都是哪里？', 'knowledge-worker'],
    ['Как дела?', 'default'],
    ['¿Cuál es la capital de Perú?', 'knowledge-worker'],
  ])('classifies the non-English message %s as %s', async (text, role) => {
    expect(await predictRole(text)).toBe(role)
  })

  test('accuracy is at least 0.85 on messages in eight other languages', async () => {
    const rows = readJsonLinesFile(getFixturePath('multilingual-role-messages.jsonl'))
    expect(await measureAccuracy(rows, builtInRoles)).toBeGreaterThanOrEqual(0.85)
  })

  test('a disabled role is not ranked, and its messages select the nearest enabled role', async () => {
    const roles = builtInRoles.filter(({ name }) => name !== 'ml-worker')
    const { ranking } = await classifyText('My PyTorch DataLoader raises an IndexError', roles)
    expect(ranking.map(({ role }) => role)).not.toContain('ml-worker')
    expect(ranking[0].role).toBe('code-worker')
  })

  test('classifies English text that quotes another script', async () => {
    expect(await predictRole('Translate 谢谢 into English')).toBe('knowledge-worker')
  })

  test('classifies a question at either end of 1 MB of pasted text', async () => {
    const pastedText = 'The committee met on Tuesday to talk about the harvest festival. '.repeat(16_000)
    const question = 'How do I put nginx in front of this site?'
    expect(await predictRole(`${question}\n${pastedText}`)).toBe('ops-worker')
    expect(await predictRole(`${pastedText}\n${question}`)).toBe('ops-worker')
  })
})

test.each([
  ['Who has the better view of justice, Mill or Marx?', 'knowledge-worker'],
  ['getting rust off garden shears', 'knowledge-worker'],
  ['sbatch script for two V100s', expect.stringMatching(/^(ml|ops)-worker$/)],
])('classifies %j by its topic', async (text, role) => {
  expect(await predictRole(text)).toEqual(role)
})

test('is not confident for a message that matches no role', async () => {
  const roles = createRoles({ chef: 'Recipes and cooking', default: 'Whatever is left over' })
  expect((await classifyText('who won the 1966 world cup', roles)).isConfident).toBe(false)
})

describe('embedding model lifecycle', () => {
  test('classifies a message without waiting for the download', async () => {
    const downloadingClassifier = createTestClassifier({
      installModel: ({ onStatus }) => new Promise(() => onStatus({ state: 'downloading', completed: 1, total: 9 })),
    })
    const classification = await downloadingClassifier.classifyMessage(
      'Prove that there is no largest prime, and then bound the gap between consecutive primes',
      builtInRoles,
    )
    expect(classification).toMatchObject({ ranking: [], isConfident: false, continuation: false })
    expect(classification.difficulty).toBeGreaterThan(0.5)
    expect(downloadingClassifier.status).toEqual({ state: 'downloading', completed: 1, total: 9 })
  })

  test('reports the error of a failed download and retries automatically', async () => {
    let attemptCount = 0
    const installModel = (request) =>
      attemptCount++ < 2 ? Promise.reject(new Error('offline')) : installEmbeddingModel(request)
    const retryingClassifier = createTestClassifier({ installModel, retryDelayMs: 10 })
    await expect(retryingClassifier.prepareRoles(builtInRoles)).rejects.toThrow('offline')
    expect(retryingClassifier.status).toEqual({ state: 'failed', error: 'offline' })
    await vi.waitUntil(() => retryingClassifier.status.state === 'ready', 30_000)
  })

  test('reports a model load error and falls back to the message structure', async () => {
    const failingClassifier = createTestClassifier({
      installModel: async () => ({
        weightsPath: join(tempDirectory, 'model.onnx'),
        tokenizerPath: join(tempDirectory, 'tokenizer.bin'),
      }),
    })
    await expect(failingClassifier.prepareRoles(builtInRoles)).rejects.toThrow('tokenizer.bin')
    expect(await failingClassifier.classifyMessage('and the tests?', builtInRoles)).toMatchObject({
      continuation: true,
      ranking: [],
    })
  })

  test('restarts a terminated worker', async () => {
    const workerStarted = new Promise((resolve) => process.once('worker', resolve))
    const testClassifier = createTestClassifier()
    await testClassifier.prepareRoles(builtInRoles)
    await (await workerStarted).terminate()
    await expect
      .poll(async () => (await testClassifier.classifyMessage('hello', builtInRoles)).isConfident, { timeout: 30_000 })
      .toBe(true)
  })

  test('loads the model lazily and unloads it after `idleMs`', async () => {
    const exits = []
    const trackWorkerExit = (worker) => exits.push(new Promise((resolve) => worker.once('exit', resolve)))
    process.on('worker', trackWorkerExit)
    onTestFinished(() => void process.off('worker', trackWorkerExit))
    const lazyClassifier = createTestClassifier({ idleMs: 50 })
    await lazyClassifier.prepareRoles(builtInRoles, { lazy: true })
    expect(exits).toHaveLength(0)
    const first = await lazyClassifier.classifyMessage('hello', builtInRoles)
    expect(first.isConfident).toBe(true)
    await exits[0]
    expect(await lazyClassifier.classifyMessage('hi there', builtInRoles)).toEqual(await classifyText('hi there'))
    expect(exits).toHaveLength(2)
  })

  test('`prepareRoles` embeds no text again until half of `idleMs` has elapsed', async () => {
    const testClassifier = createTestClassifier({ idleMs: 600_000 })
    await testClassifier.prepareRoles(builtInRoles)
    const embedText = vi.spyOn(Embedder.prototype, 'embedText')
    onTestFinished(() => void vi.restoreAllMocks())
    await testClassifier.prepareRoles(builtInRoles)
    expect(embedText).not.toHaveBeenCalled()
    const laterTime = performance.now() + 300_001
    vi.spyOn(performance, 'now').mockReturnValue(laterTime)
    await testClassifier.prepareRoles(builtInRoles)
    expect(embedText).toHaveBeenCalledOnce()
  })

  test('a second instance reuses cached vectors and rebuilds only a corrupted file', async () => {
    const options = { cacheDirectory: join(tempDirectory, 'reused') }
    const roles = customRoles.slice(0, 2)
    await createTestClassifier(options).prepareRoles(roles)
    const [corruptedFile, ...intactFiles] = readdirSync(options.cacheDirectory).map((name) =>
      join(options.cacheDirectory, name),
    )
    const getModificationTimes = () => intactFiles.map((file) => statSync(file).mtimeMs)
    const before = { times: getModificationTimes(), bytes: readFileSync(corruptedFile) }
    truncateSync(corruptedFile, 10)
    await createTestClassifier(options).prepareRoles(roles)
    expect(getModificationTimes()).toEqual(before.times)
    expect(readFileSync(corruptedFile).equals(before.bytes)).toBe(true)
  })

  /**
   * Returns the stdout of a child process that prepares a classifier and then runs `code`. Rejects on a nonzero exit
   * code.
   */
  async function runClassifierScript(code) {
    const script = join(createTempDirectory(), 'script.mjs')
    writeFileSync(
      script,
      `import { createMessageClassifier } from ${JSON.stringify(new URL('../../../src/main/classification/embedding-classifier.ts', import.meta.url))}
      const classifier = createMessageClassifier({ log: console, cacheDirectory: ${JSON.stringify(cacheDirectory)} })
      await classifier.prepareRoles([])
      console.log(classifier.status.state)
      ${code}`,
    )
    return (await promisify(execFile)(process.execPath, [script])).stdout.trim()
  }

  test('an idle classifier does not prevent process exit', async () => {
    expect(await runClassifierScript('')).toBe('ready')
  })

  test('`process.exit` during an embedding does not crash the process', async () => {
    const busyLoopCode = `setTimeout(() => process.exit(0), 50); for (let i = 0; ; i++) await classifier.classifyMessage(i + ' many words'.repeat(50), [])`
    expect(await runClassifierScript(busyLoopCode)).toBe('ready')
  })
})
