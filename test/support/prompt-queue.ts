import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { openStore } from '../../src/main/store/store.ts'
import { createClarifyTool } from '../../src/main/tools/prompts/clarify-tool.ts'
import { PromptQueue } from '../../src/main/tools/prompts/prompt-queue.ts'
import { settingsSchema } from '../../src/shared/settings/settings.ts'
import { createTempDirectory } from './temp-directory.ts'

export const COLOUR_QUESTION = { question: 'Which colour?', choices: ['Red', 'Green', 'Dark blue'] }

/** Creates a `PromptQueue` backed by a temporary database that contains conversations `a` and `b`. */
export function createPromptQueue({ attached = true, ...settingsOverrides } = {}) {
  const store = openStore(join(createTempDirectory(), 'turnout.db'))
  for (const id of ['a', 'b'])
    store.database.run('INSERT INTO conversations (id, created_at, updated_at) VALUES (?, 0, 0)', id)
  const settings = { current: settingsSchema.parse(settingsOverrides) }
  const prompts = new PromptQueue({ settings, database: store.database })
  if (attached) prompts.attachFrontend()
  onTestFinished(() => {
    prompts.close()
    store.database.close()
  })
  const abortController = new AbortController()
  const workspace = createTempDirectory()
  const context = {
    conversationId: 'a',
    messageId: 'm',
    workspace,
    outputLimit: 10_000,
    signal: abortController.signal,
  }
  return {
    store,
    settings,
    prompts,
    abortController,
    workspace,
    getLatestPromptId: () => prompts.pending.at(-1).id,
    requestApproval: (request, overrides = {}) => prompts.requestApproval(request, { ...context, ...overrides }),
    /** Resolves once the questions are enqueued. `result` resolves to the parsed tool output. */
    async callClarify(args, overrides = {}) {
      const call = await createClarifyTool(prompts).prepareCall(args, { ...context, ...overrides })
      return { result: call.run().then(({ content }) => JSON.parse(content)) }
    },
  }
}
