/** Scenarios that run complete turns with large messages, attachments and tool calls. */
import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { readAttachment } from '../../src/main/chat/attachments/read-attachment.ts'
import { createPdf } from '../../test/support/pdf.ts'
import { addConversation, generateWords } from '../support/synthetic-history.ts'
import { type BenchmarkEnvironment, generateArray, type ScaleScenario } from './benchmark-environment.ts'

type ScriptedToolCall = { name: string; arguments: object }

/** Generates 16 lines of 9 words, about 1,000 bytes, per unit of `kilobytes`. */
const generateProse = (kilobytes: number): string => generateArray(16 * kilobytes, () => generateWords(9)).join('\n')
const generateCode = (lineCount: number): string =>
  generateArray(lineCount, (line) => `const value${line} = say('${generateWords(4)}')\n`).join('')

const createAttachmentScenario = (
  description: string,
  baseSize: number,
  createContent: (size: number) => Buffer,
): ScaleScenario => ({
  description,
  baseSize,
  async prepareOperation(environment, size) {
    const bytes = createContent(size)
    const { store, chat } = await environment.getApp()
    const { id: conversationId } = store.conversations.create()
    return async () =>
      environment.sendMessage(conversationId, 'Sum this up', [
        chat.attachments.storeInDraft(conversationId, await readAttachment('file', bytes)),
      ])
  },
})

/** Prepares a turn in the workspace `work` in which the model issues one of `calls` per step. */
async function prepareToolTurn(
  environment: BenchmarkEnvironment,
  calls: ScriptedToolCall[],
): Promise<() => Promise<void>> {
  environment.writeFile('work/README.md', 'A workspace')
  environment.writeSettings({ agent: { max_steps: calls.length + 1 } })
  const { store } = await environment.getApp()
  const { id: conversationId } = store.conversations.create({ role: 'code-worker' }, `${environment.directory}/work`)
  const pendingCalls = calls.map((call, index) => ({ ...call, id: `call_${index}` }))
  environment.server.reply = ({ body }) => {
    // Discard recorded requests to bound memory use.
    environment.server.requests.length = 0
    return body.tools && pendingCalls.length > 0 ? { toolCalls: pendingCalls.splice(0, 1) } : 'Done.'
  }
  return async () => {
    await environment.sendMessage(conversationId, 'Carry on with the change')
    const successfulResults = store.messages
      .listByConversation(conversationId)
      .filter((message) => message.kind === 'tool' && message.result?.outcome === 'ok')
    assert.equal(successfulResults.length, calls.length)
  }
}

const createFileScenario = (
  description: string,
  baseSize: number,
  createCall: (lineCount: number) => ScriptedToolCall,
): ScaleScenario => ({
  description,
  baseSize,
  prepareOperation(environment, size) {
    environment.writeFile('work/code.ts', generateCode(size))
    return prepareToolTurn(environment, [createCall(size)])
  },
})

const createDirectoryTreeScenario = (call: ScriptedToolCall): ScaleScenario => ({
  description: 'A tree of # files',
  baseSize: 2000,
  prepareOperation(environment, size) {
    for (let fileIndex = 0; fileIndex < size; fileIndex++)
      environment.writeFile(`work/${fileIndex % 20}/${fileIndex % 500}/file${fileIndex}.ts`, generateCode(20))
    return prepareToolTurn(environment, [call])
  },
})

export const CHAT_SCENARIOS: Record<string, ScaleScenario> = {
  paste: {
    description: 'A message of # kB',
    baseSize: 100,
    async prepareOperation(environment, size) {
      const text = generateProse(size)
      const { id: conversationId } = (await environment.getApp()).store.conversations.create()
      return () => environment.sendMessage(conversationId, text)
    },
  },
  'attach-text': createAttachmentScenario('# kB of text', 150, (size) => Buffer.from(generateProse(size))),
  'attach-pdf': createAttachmentScenario('A PDF of # pages', 50, (size) =>
    createPdf(...generateArray(size, () => generateWords(12))),
  ),
  'attach-image': createAttachmentScenario('An image of # kB', 800, (size) =>
    Buffer.concat([Buffer.from('ffd8ff', 'hex'), randomBytes(size * 1000)]),
  ),
  read: createFileScenario('A file of # lines', 10_000, () => ({
    name: 'read',
    arguments: { path: 'code.ts', limit: 2000 },
  })),
  edit: createFileScenario('One line of #', 10_000, (lineCount) => ({
    name: 'edit',
    arguments: { path: 'code.ts', old_string: `value${lineCount / 2} `, new_string: 'middle ' },
  })),
  diff: createFileScenario("An approval's diff of # rewritten lines", 400, (lineCount) => ({
    name: 'write',
    arguments: { path: 'code.ts', content: generateCode(lineCount) },
  })),
  glob: createDirectoryTreeScenario({ name: 'glob', arguments: { pattern: '**/file1*7.ts' } }),
  grep: createDirectoryTreeScenario({ name: 'grep', arguments: { pattern: 'zebra' } }),
  bash: createFileScenario('# lines of output', 100_000, () => ({
    name: 'bash',
    arguments: { command: 'cat code.ts' },
  })),
  steps: {
    description: 'A turn of # steps, each reading 2 kB',
    baseSize: 20,
    prepareOperation(environment, size) {
      const paths = generateArray(size, (fileIndex) =>
        environment.writeFile(`work/file${fileIndex}.ts`, generateCode(40)),
      )
      return prepareToolTurn(
        environment,
        paths.map((path) => ({ name: 'read', arguments: { path } })),
      )
    },
  },
  compaction: {
    description: 'Summarising # messages',
    baseSize: 500,
    async prepareOperation(environment, size) {
      environment.writeSettings({}, 20 * size)
      const conversationId = environment.seedStore((store) => addConversation(store, size))
      const { store } = await environment.getApp()
      return async () => {
        await environment.sendMessage(conversationId, 'Go on')
        assert(store.messages.listByConversation(conversationId).some(({ kind }) => kind === 'summary'))
      }
    },
  },
}
