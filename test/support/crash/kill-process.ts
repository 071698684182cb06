import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { closeAbandonedTurns, isUnfinishedMessage } from '../../../src/main/chat/turn-recovery.ts'
import { LabelRecorder } from '../../../src/main/labels/label-recorder.ts'
import { openConnection } from '../../../src/main/store/connection.ts'
import { Database } from '../../../src/main/store/database.ts'
import { MIGRATIONS } from '../../../src/main/store/migrations/index.ts'
import { openStore, type Store } from '../../../src/main/store/store.ts'
import { getUpgradeBackupPath } from '../../../src/main/store/upgrade-backup.ts'
import { populateLabels } from '../fixtures/synthetic-labels.ts'
import { type ScriptedRequest, startScriptedServer } from '../scripted-server.ts'
import { createTempDirectory } from '../temp-directory.ts'
import { hashToFraction } from './hash-to-fraction.ts'

export const KILL_PHASES = ['stream', 'tool', 'migration', 'export'] as const
type KillPhase = (typeof KILL_PHASES)[number]

const ROW_COUNT = 5000
/** Turns in the `stream` and `tool` phases run longer than this. */
const MIN_TURN_DURATION_MS = 2000
const CHILD_SCRIPT = fileURLToPath(new URL('./child-process.ts', import.meta.url))

interface ChildEvent {
  timestamp: number
  started?: true
  finished?: true
  conversationId?: string
  messageId?: string
  replyId?: string
  text?: string
}

function generateReply({ messages }: ScriptedRequest) {
  if (!messages.some(({ content }) => content === 'tool')) {
    return { text: Array.from({ length: 2000 }, (_, index) => [`w${index} `, 10]).flat() }
  }
  const command = `sleep 0.3; echo ${messages.length}`
  return { text: 'Running it.', toolCalls: [{ id: `call_${messages.length}`, name: 'bash', arguments: { command } }] }
}

function createTemplateDirectory(phase: KillPhase, url: string): string {
  const dataDirectory = createTempDirectory()
  const path = join(dataDirectory, 'turnout.db')
  mkdirSync(join(dataDirectory, 'workspace'))
  writeFileSync(
    join(dataDirectory, 'settings.yaml'),
    `endpoints: { lab: { kind: openai, url: "${url}", zone: device } }
tiers: { efficient: { models: [lab/model] }, capable: { models: [lab/model] } }
roles: { code-worker: { route: efficient } }
`,
  )
  if (phase === 'migration') {
    openConnection(path, MIGRATIONS.slice(0, 1))
      .exec(`INSERT INTO conversations (id, created_at, updated_at) VALUES ('c', 1, 1);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${ROW_COUNT})
        INSERT INTO messages (id, conversation_id, turn_id, kind, role, session_id, created_at, details, text)
        SELECT i, 'c', i, 'user', 'default', 's', i, '{}', printf('%.1000c', 'x') FROM n`)
      .close()
  } else if (phase === 'export') {
    const database = new Database(path)
    populateLabels(database, ROW_COUNT)
    database.close()
  }
  return dataDirectory
}

async function runChildProcess(phase: KillPhase, dataDirectory: string, killAfterMs: number | null) {
  const child = spawn(process.execPath, [CHILD_SCRIPT, phase, dataDirectory], { stdio: ['ignore', 'pipe', 'inherit'] })
  const events: ChildEvent[] = []
  let killedAt = 0
  let timer: NodeJS.Timeout | undefined
  createInterface(child.stdout).on('line', (line) => {
    events.push(JSON.parse(line))
    if (!events.at(-1)?.started || killAfterMs === null) return
    timer = setTimeout(() => {
      killedAt = Date.now()
      child.kill('SIGKILL')
    }, killAfterMs)
  })
  await once(child, 'close')
  clearTimeout(timer)
  const hasFinished = events.some(({ finished }) => finished)
  assert(hasFinished || killedAt, `The child process for phase "${phase}" exited before it finished or was killed.`)
  return { events, killedAt, hasFinished }
}

function verifyRecoveredTurn(
  store: Store,
  phase: KillPhase,
  events: ChildEvent[],
  killedAt: number,
  callCount: number,
): number {
  closeAbandonedTurns({ store, labels: new LabelRecorder(store.database, { info() {}, warn: assert.fail }) })
  const conversationId = events.find(({ started }) => started)?.conversationId as string
  const messages = store.messages.listByConversation(conversationId)
  const messagesById = new Map(messages.map((message) => [message.id, message]))
  assert.equal(
    messages[0]?.text,
    phase,
    `Expected the first stored message to be "${phase}", but got "${messages[0]?.text}".`,
  )
  assert.equal(
    store.conversations.get(conversationId).draft,
    'queued',
    'The queued message was not restored to the draft.',
  )
  for (const { messageId } of events)
    assert(!messageId || messagesById.has(messageId), `Message ${messageId} was emitted but not stored.`)
  assert(!messages.some(isUnfinishedMessage), 'A message is still unfinished after recovery.')
  const labels = store.database.all<{ outcome: string }>('SELECT outcome FROM labels')
  assert(labels.length >= callCount, `Expected a label for each of ${callCount} model calls, but got ${labels.length}.`)
  for (const { outcome } of labels) assert.equal(outcome, 'interrupted')

  const emittedTextByReplyId = new Map<string, string>()
  for (const { replyId, text, timestamp } of events) {
    if (!replyId) continue
    emittedTextByReplyId.set(replyId, (emittedTextByReplyId.get(replyId) ?? '') + text)
    const message = messagesById.get(replyId)
    if (phase === 'stream') assert.equal(message?.kind === 'assistant' && message.status, 'interrupted')
    if (!message?.text.startsWith(emittedTextByReplyId.get(replyId) as string)) return Math.max(0, killedAt - timestamp)
  }
  return 0
}

function verifyFiles(phase: KillPhase, dataDirectory: string, store: Store): void {
  const countMessages = (database: Database) =>
    database.get<{ rowCount: number }>('SELECT count(*) AS rowCount FROM messages')?.rowCount
  if (phase === 'migration') {
    assert.equal(countMessages(store.database), ROW_COUNT)
    const backup = new Database(getUpgradeBackupPath(store.database.path))
    assert.equal(countMessages(backup), ROW_COUNT, `Expected ${ROW_COUNT} messages in the pre-upgrade backup.`)
    backup.close()
  } else if (existsSync(join(dataDirectory, 'labels.jsonl'))) {
    const lines = readFileSync(join(dataDirectory, 'labels.jsonl'), 'utf8').trimEnd().split('\n')
    assert.equal(
      lines.map((line) => JSON.parse(line)).length,
      ROW_COUNT,
      `Expected ${ROW_COUNT} rows in labels.jsonl, but got ${lines.length}.`,
    )
  }
}

/**
 * Kills `killCount` child processes during `phase` and throws on data loss. Retries if the child finishes before the
 * kill. Returns, per kill, the age in ms of the oldest text that was emitted but not stored.
 */
export async function killDuringPhase(phase: KillPhase, killCount: number, seed: number): Promise<number[]> {
  const server = await startScriptedServer({ kind: 'openai', reply: generateReply })
  const templateDirectory = createTemplateDirectory(phase, server.url)
  const isTurn = phase === 'stream' || phase === 'tool'
  const copyTemplateDirectory = () => {
    const dataDirectory = createTempDirectory()
    cpSync(templateDirectory, dataDirectory, { recursive: true })
    return dataDirectory
  }
  const lostDurationsMs: number[] = []
  try {
    const fullRunEvents = isTurn ? [] : (await runChildProcess(phase, copyTemplateDirectory(), null)).events
    let phaseDurationMs = isTurn ? MIN_TURN_DURATION_MS : fullRunEvents[1].timestamp - fullRunEvents[0].timestamp
    for (let attempt = 0; lostDurationsMs.length < killCount; attempt++) {
      const fraction = hashToFraction(seed, phase, attempt)
      const dataDirectory = copyTemplateDirectory()
      const initialRequestCount = server.requests.length
      const { events, killedAt, hasFinished } = await runChildProcess(phase, dataDirectory, phaseDurationMs * fraction)
      if (hasFinished) {
        assert(!isTurn, `The turn in phase "${phase}" finished before SIGKILL was sent.`)
        phaseDurationMs *= 0.8
        continue
      }
      const store = openStore(join(dataDirectory, 'turnout.db'))
      assert.deepEqual(store.database.get('PRAGMA integrity_check'), { integrity_check: 'ok' })
      if (!isTurn) verifyFiles(phase, dataDirectory, store)
      lostDurationsMs.push(
        isTurn ? verifyRecoveredTurn(store, phase, events, killedAt, server.requests.length - initialRequestCount) : 0,
      )
      store.database.close()
      rmSync(dataDirectory, { recursive: true, force: true })
    }
    return lostDurationsMs
  } finally {
    await server.close()
  }
}
