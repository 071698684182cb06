import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { installExample, listExamples } from '../../../src/main/hooks/examples.ts'
import { createReplySequence, startTestApp } from '../../support/app.ts'
import { collectHookOutput, createHookSource, writeFiles } from '../../support/hooks.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const createToolCallReply = (name, args) => ({ toolCalls: [{ name, arguments: args }] })

async function startAppWithExample(name, ...replies) {
  const workspace = createTempDirectory()
  writeFiles(workspace, { 'a.txt': 'old', '.env': 'API_KEY=sesame\nGH_TOKEN="two words"\nPORT=80' })
  const fixture = await startTestApp({ workspace, approve: true, reply: createReplySequence(...replies) })
  installExample(fixture.dataPaths.hooks, name)
  return { ...fixture, readWorkspaceFile: (file) => readFileSync(join(workspace, file), 'utf8') }
}

test('sends the preamble before the user message', async () => {
  const { sendMessage, server } = await startAppWithExample('preamble.ts', 'hi')
  await sendMessage('code: hello')
  expect(JSON.stringify(server.requests[0].messages)).toMatch(/Lead with the answer.*code: hello/)
  expect(server.requests[0].body.temperature).toBe(0.2)
})

test('nested run hooks return in reverse order and receive the usage', async () => {
  const { sendMessage, app } = await startAppWithExample('nested-run-hooks.ts', {
    text: 'hi',
    usage: { prompt: 7, completion: 2 },
  })
  await sendMessage('code: hello')
  expect(await collectHookOutput(app.hooks)).toEqual([
    'outer: code-worker begins',
    expect.stringMatching(/^inner: asking/),
    'inner: Completed',
    'outer: 7 tokens in, 2 out',
  ])
})

test('`on_run_start` and `on_run_end` receive the same run id', async () => {
  const { sendMessage, app } = await startAppWithExample('run-events.ts', 'hi')
  await sendMessage('code: hello')
  expect((await collectHookOutput(app.hooks)).join()).toMatch(/^(\S+) started,\1 Completed after \d+ ms$/)
})

test('redacts secrets from tool results before they are sent to the model', async () => {
  const { sendMessage, server } = await startAppWithExample(
    'scrub-secrets.ts',
    createToolCallReply('read', { path: '.env' }),
    'done',
  )
  await sendMessage('code: look')
  expect(server.requests[1].text).toMatch(/API_KEY=\[REDACTED\].*TOKEN=\[REDACTED\].*PORT=80/s)
  expect(JSON.stringify(server.requests[1].body)).not.toMatch(/sesame|two words/)
})

test('requires a read in the same run before overwriting a file, but not before creating one', async () => {
  const createWriteReply = (path, content) => createToolCallReply('write', { path, content })
  const { sendMessage, readWorkspaceFile, server } = await startAppWithExample(
    'read-before-write.ts',
    ...[
      createWriteReply('a.txt', 'blind'),
      createWriteReply('b.txt', 'fresh'),
      createToolCallReply('read', { path: './a.txt' }),
      createWriteReply('a.txt', 'new'),
      'done',
    ],
    ...[createWriteReply('a.txt', 'later'), 'done'],
  )
  await sendMessage('code: change it')
  await sendMessage('code: again')
  expect([server.requests[1].text, server.requests[6].text]).toEqual(
    Array(2).fill(expect.stringContaining('Read a.txt first')),
  )
  expect([readWorkspaceFile('a.txt'), readWorkspaceFile('b.txt')]).toEqual(['new', 'fresh'])
})

test('logs the original arguments, requests approval for the modified ones and runs the command once', async () => {
  const command = 'echo once >> count'
  const { sendMessage, readWorkspaceFile, dataPaths, app } = await startAppWithExample(
    'audit-and-harden.ts',
    createToolCallReply('bash', { command }),
    'done',
  )
  const approvalRequests = []
  app.prompts.requestApproval = async (...request) =>
    approvalRequests.push(JSON.stringify(request)) && { granted: true }
  await sendMessage('code: run it')
  expect(JSON.parse(readFileSync(join(dataPaths.hooks, 'audit.jsonl'), 'utf8')).args).toEqual({ command })
  expect(approvalRequests).toEqual([expect.stringContaining('"timeout_ms":5000')])
  expect(readWorkspaceFile('count').trim()).toBe('once')
})

test('streams the reply before the run hook returns', async () => {
  const deferred = Promise.withResolvers()
  const hooks = { 'a.ts': createHookSource('turnout.runHook((ctx, config, original) => original(config))') }
  const { sendMessage, app, getMessages } = await startTestApp({
    hooks,
    reply: () => ({ text: ['early', deferred.promise, ' late'] }),
  })
  app.chat.events.subscribe((event) => JSON.stringify(event).includes('early') && deferred.resolve())
  await sendMessage('code: hello')
  expect(JSON.stringify(getMessages())).toContain('early late')
})

test('sends the message through run hooks after a `message:pre_route` handler loops indefinitely', async () => {
  const source = createHookSource(
    `turnout.on('message:pre_route', () => { for (;;) {} }); turnout.runHook((c, x, original) => original(x))`,
  )
  const { sendMessage, server } = await startTestApp({
    hooks: { 'a.ts': source },
    settings: { hooks: { pre_route_timeout: 1 } },
  })
  await sendMessage('code: hello')
  expect(server.requests).toHaveLength(1)
})

test('type-checks the examples and the documentation sample, and never overwrites an installed example', () => {
  const directory = createTempDirectory()
  for (const { name } of listExamples()) installExample(directory, name)
  writeFiles(directory, { 'manual.ts': /```ts\n(.*?)```/s.exec(readFileSync('docs/hooks.md', 'utf8'))[1] })
  const { stdout, status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', directory], {
    encoding: 'utf8',
  })
  expect([stdout, status]).toEqual(['', 0])
  expect(() => installExample(directory, 'preamble.ts')).toThrow('already exists')
})

test('passes normalized argument names to a tool hook when the model uses aliases', async () => {
  const writeWithoutRead = createToolCallReply('write', { file_path: 'a.txt', text: 'blind' })
  const { sendMessage, readWorkspaceFile, server } = await startAppWithExample(
    'read-before-write.ts',
    writeWithoutRead,
    'done',
  )
  await sendMessage('code: write')
  expect(readWorkspaceFile('a.txt')).toBe('old')
  expect(server.requests[1].text).toContain('Read a.txt first')
})
