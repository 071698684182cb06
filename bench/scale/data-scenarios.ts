/** Scenarios for stored conversations: import, export, backup, deletion and listing. */
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { createChatGptConversation } from '../../test/support/chatgpt-export.ts'
import { addConversation, generateWords, populateHistory } from '../support/synthetic-history.ts'
import { type BenchmarkEnvironment, generateArray, type ScaleScenario } from './benchmark-environment.ts'

const createExportScenario = (format: string): ScaleScenario => ({
  description: 'A conversation of # messages',
  baseSize: 500,
  prepareOperation(environment, size) {
    const conversationId = environment.seedStore((store) => addConversation(store, size))
    return () => environment.runCli('conversations', 'export', conversationId, '--format', format, '--out', 'exported')
  },
})

/** Prepares an import of `size` conversations, each with ten 30-word questions and 250-word answers. */
function prepareImport(environment: BenchmarkEnvironment, size: number): () => Promise<string> {
  const createNode = (index: number): string[] => [
    `n${index}`,
    index === 0 ? 'root' : `n${index - 1}`,
    ...(index % 2 ? ['assistant', generateWords(250)] : ['user', generateWords(30)]),
  ]
  const file = environment.writeFile(
    'conversations.json',
    JSON.stringify(
      generateArray(size, (index) => createChatGptConversation(`c${index}`, generateArray(20, createNode))),
    ),
  )
  return () => environment.runCli('conversations', 'import', file)
}

export const DATA_SCENARIOS: Record<string, ScaleScenario> = {
  'export-markdown': createExportScenario('markdown'),
  'export-json': createExportScenario('json'),
  backup: {
    description: '# messages',
    baseSize: 10_000,
    prepareOperation(environment, size) {
      environment.seedStore((store) => populateHistory(store, size))
      return () => environment.runCli('backup', 'backup.zip')
    },
  },
  restore: {
    description: '# messages',
    baseSize: 10_000,
    async prepareOperation(environment, size) {
      environment.seedStore((store) => populateHistory(store, size))
      await environment.runCli('backup', 'backup.zip')
      return () => environment.runCli('restore', 'backup.zip')
    },
  },
  import: { description: '# ChatGPT conversations of 20 messages', baseSize: 200, prepareOperation: prepareImport },
  'import-again': {
    description: 'The same #, all known',
    baseSize: 200,
    async prepareOperation(environment, size) {
      const runImport = prepareImport(environment, size)
      await runImport()
      return runImport
    },
  },
  erase: {
    description: 'Deleting and erasing # messages, of 20 times as many',
    baseSize: 500,
    async prepareOperation(environment, size) {
      const conversationId = environment.seedStore(
        (store) => populateHistory(store, 19 * size) && addConversation(store, size),
      )
      const { chat, store } = await environment.getApp()
      return async () => {
        await chat.deleteConversation(conversationId)
        // Backdate `deleted_at` to skip the one-minute undo period.
        store.database.run('UPDATE conversations SET deleted_at = 0 WHERE id = ?', conversationId)
        while (store.database.get('SELECT 1 FROM conversations WHERE id = ?', conversationId)) {
          chat.runCleanup()
          await sleep(10)
        }
      }
    },
  },
  list: {
    description: '# conversations',
    baseSize: 1000,
    async prepareOperation(environment, size) {
      environment.seedStore((store) =>
        store.database.transaction(() => generateArray(size, () => addConversation(store, 2))),
      )
      const { conversations } = (await environment.getApp()).store
      return () => assert(structuredClone(conversations.getChangesSince(0)).upserted.length > size)
    },
  },
  branch: {
    description: 'Switching to a branch of # messages',
    baseSize: 500,
    async prepareOperation(environment, size) {
      const conversationId = environment.seedStore((store) => addConversation(store, size))
      const { chat } = await environment.getApp()
      const firstMessageId = chat.getView(conversationId)?.messages[0]?.id as string
      await (await chat.regenerateReply(firstMessageId, { text: 'Put another way' })).done
      return () => assert.equal(structuredClone(chat.showVersion(firstMessageId)).messages.length, size)
    },
  },
}
