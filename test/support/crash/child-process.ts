/**
 * Child process for crash tests, with arguments `PHASE DATA_DIRECTORY`. Prints one JSON line per user-visible event.
 */
import { writeSync } from 'node:fs'
import { join } from 'node:path'
import { createApp } from '../../../src/main/app.ts'
import { saveLabels } from '../../../src/main/labels/export/export-labels.ts'
import { resolveDataPaths } from '../../../src/main/platform/data-paths.ts'
import { openConnection } from '../../../src/main/store/connection.ts'
import { stubClassifier } from '../stub-classifier.ts'

const [phase, dataDirectory] = process.argv.slice(2)
const dataPaths = resolveDataPaths({ TURNOUT_HOME: dataDirectory })
const reportEvent = (event: object) => writeSync(1, `${JSON.stringify({ timestamp: Date.now(), ...event })}\n`)

if (phase === 'migration') {
  reportEvent({ started: true })
  openConnection(dataPaths.database).close()
} else if (phase === 'export') {
  reportEvent({ started: true })
  await saveLabels(
    { database: dataPaths.database, filter: {}, training: null },
    'jsonl',
    join(dataDirectory, 'labels.jsonl'),
  )
} else {
  const app = createApp(dataPaths, { info() {}, warn: console.error }, stubClassifier)
  app.prompts.requestApproval = async () => ({ granted: true })
  const { id: conversationId } = app.store.conversations.create({}, join(dataDirectory, 'workspace'))
  app.store.conversations.update(conversationId, { title: 'Killed' })
  app.chat.events.subscribe((event) => {
    if (event.type === 'delta') reportEvent({ replyId: event.id, text: event.text })
    if (event.type === 'message') reportEvent({ messageId: event.message.id })
  })
  const turns = [phase, 'queued'].map((text) => app.chat.sendMessage(conversationId, text, { role: 'code-worker' }))
  reportEvent({ started: true, conversationId })
  await Promise.all(turns)
}
reportEvent({ finished: true })
process.exit()
