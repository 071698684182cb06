import { once } from 'node:events'
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { createScriptedDataPaths, openTestApp } from '../../support/app.ts'
import { runCli, startCli } from '../../support/cli.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const CODE_PROMPT = 'Why does my Python function throw a TypeError when I pass a list?'
const PROOF_PROMPT = 'Prove that there are infinitely many primes of the form 4k + 3.'

describe('turnout chat', () => {
  test('prints only the reply to stdout and continues a conversation with --conversation', {
    tags: ['models'],
  }, async () => {
    const { dataPaths, server } = await createScriptedDataPaths()
    const first = await runCli(dataPaths.directory, ['chat', CODE_PROMPT, '--json', '--route', 'efficient'])
    const doneEvent = first.parseRows().at(-1)
    expect(doneEvent).toMatchObject({
      type: 'done',
      role: 'code-worker',
      tier: 'efficient',
      model: 'box/small',
      text: 'Hello from small.',
    })
    const second = await runCli(dataPaths.directory, [
      'chat',
      'ok',
      '--conversation',
      doneEvent.conversation,
      '--route',
      'capable',
    ])
    expect(second).toMatchObject({
      code: 0,
      stdout: 'Hello from large.\n',
      stderr: expect.stringContaining('code-worker · capable'),
    })
    expect(server.requests.at(-1).messages).toHaveLength(4)
  })

  test.each([
    [['--role', 'cook'], 'no role "cook"'],
    [['--route', 'fast'], 'no route "fast"'],
    [['--conversation', 'nope'], 'no conversation "nope"'],
    [['--role', 'code'], 'out of order'],
  ])('exits with code 1 and reports the cause for arguments %j', async (args, cause) => {
    const { dataPaths } = await createScriptedDataPaths({ reply: () => ({ status: 500, error: 'out of order' }) })
    expect(await runCli(dataPaths.directory, ['chat', 'hi', ...args])).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(cause),
    })
  })

  test('SIGKILL during streaming preserves the user message and partial reply, and labels the turn interrupted', async () => {
    const { dataPaths } = await createScriptedDataPaths({ reply: () => ({ text: 'Half', end: 'hang' }) })
    const child = startCli(dataPaths.directory, ['chat', CODE_PROMPT])
    await once(child.stdout, 'data')
    const { app } = openTestApp(dataPaths)
    const [{ id }] = app.store.conversations.list()
    await vi.waitFor(() => expect(app.chat.getView(id).messages[1].text).toBe('Half'), 10_000)
    child.kill('SIGKILL')
    await once(child, 'exit')
    expect((await runCli(dataPaths.directory, ['labels', 'export'])).parseRows()).toMatchObject([
      { outcome: 'interrupted' },
    ])
    expect(app.chat.getView(id)).toMatchObject({
      stage: null,
      messages: [{ text: CODE_PROMPT }, { text: 'Half', status: 'interrupted' }],
    })
  })

  test('concurrent processes can initialize one data directory, and all their labels are exported', async () => {
    const { dataPaths } = await createScriptedDataPaths()
    const runs = await Promise.all([1, 2, 3].map(() => runCli(dataPaths.directory, ['chat', CODE_PROMPT])))
    expect(runs.map(({ code }) => code)).toEqual([0, 0, 0])
    const outputPath = join(createTempDirectory(), 'labels.jsonl')
    expect(await runCli(dataPaths.directory, ['labels', 'export', '--out', outputPath])).toMatchObject({
      code: 0,
      stdout: '',
    })
    expect(readFileSync(outputPath, 'utf8').match(/"outcome":"completed"/g)).toHaveLength(3)
  })
})

test.skipIf(process.platform === 'win32')('labels export writes to the target of a symlink', async () => {
  const [targetPath, linkPath] = ['real', 'link'].map((name) => join(createTempDirectory(), name))
  writeFileSync(targetPath, 'old')
  symlinkSync(targetPath, linkPath)
  await runCli(createTempDirectory(), ['labels', 'export', '--out', linkPath])
  expect(readFileSync(targetPath, 'utf8')).toBe('')
})

describe('turnout route', () => {
  test('routes each row of a file with a BOM and CRLF, without model calls or database writes', {
    tags: ['models'],
  }, async () => {
    const { dataPaths, server } = await createScriptedDataPaths()
    const file = join(createTempDirectory(), '메시지.jsonl')
    writeFileSync(
      file,
      `\uFEFF${JSON.stringify({ id: 'a', text: CODE_PROMPT })}\r\n\r\n${JSON.stringify({ id: 2, prompt: PROOF_PROMPT })}`,
    )
    expect((await runCli(dataPaths.directory, ['route', file])).parseRows()).toEqual([
      {
        id: 'a',
        role: 'code-worker',
        difficulty: expect.any(Number),
        tier: expect.any(String),
        reason: expect.any(String),
        ms: expect.any(Number),
      },
      expect.objectContaining({ id: 2, tier: 'capable', reason: 'hard_turn' }),
    ])
    expect([server.hits, readdirSync(dataPaths.directory)]).toEqual([[], ['settings.yaml']])
  })

  test('reports each invalid line, routes the valid rows and exits with code 1', { tags: ['models'] }, async () => {
    const result = await runCli(createTempDirectory(), ['route'], {
      input: '{oops\n{"id":1}\n{"id":2,"text":"hi there"}\n',
    })
    expect(result.parseRows()).toMatchObject([{ id: 2, role: 'default', tier: 'efficient' }])
    expect(result).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/line 1: not one JSON[\s\S]*line 2: a row needs/),
    })
  })

  test('rejects invalid settings with the line number and key', async () => {
    const dataDirectory = createTempDirectory()
    writeFileSync(join(dataDirectory, 'settings.yaml'), '\nteirs: {}')
    expect(await runCli(dataDirectory, ['route'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('line 2: teirs'),
    })
  })
})
