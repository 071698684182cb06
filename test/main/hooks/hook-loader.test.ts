import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createHookSource, openTestHooks, TOOL_RESULT, writeFiles } from '../../support/hooks.ts'

const createToolHookSource = (resultExpression, header) =>
  createHookSource(
    `turnout.toolHook(async (ctx, args, original) => { if (args.exit) process.exit(); await original(args); return ${resultExpression} })`,
    header,
  )

test('applies a saved file to the next call while an in-flight call completes on the old version', async () => {
  const { invokeToolHooks, directory } = openTestHooks({ 'a.ts': createToolHookSource('"old"') })
  const first = await invokeToolHooks({}, async () => {
    writeFiles(directory, { 'a.ts': `\uFEFF${createToolHookSource('"new"').replaceAll('\n', '\r\n')}` })
    expect((await invokeToolHooks()).content).toBe('new')
    return TOOL_RESULT
  })
  expect(first.content).toBe('old')
})

test('retains the last valid version after a load error, including across a worker crash', async () => {
  const header = `import { a } from './lib/a.js'; import { b } from './_b.mjs'; import c from './c.json'`
  const { hooks, invokeToolHooks, directory, errors } = openTestHooks({
    'a.ts': createToolHookSource('a + b + c.c', header),
    'lib/a.ts': 'export const a: string = "a"',
    '_b.mjs': 'export const b = "b"',
    'c.json': '{"c":"c"}',
  })
  await hooks.getPreRouteHandlers('c')
  writeFiles(directory, { 'lib/a.ts': 'export const (', '_b.mjs': '(', 'c.json': '{' })
  await hooks.getPreRouteHandlers('c')
  await invokeToolHooks({ exit: true })
  await hooks.getPreRouteHandlers('c')
  expect((await invokeToolHooks()).content).toBe('abc')
  expect(errors).toEqual([expect.stringMatching(/a\.ts.*last good/)])
})

test.each([
  ['export default (', /a\.ts/],
  ['export const helper = 1', /default export/],
  [createHookSource(`turnout.on('typo', () => {})`), /no event "typo"/],
  ['for (;;) {}', /still loading/],
])('the source %s blocks tools until the file is disabled', { timeout: 20_000 }, async (source, expectedReason) => {
  const { invokeToolHooks, settings } = openTestHooks({ 'a.ts': source }, { hooks: { timeout: 1 } })
  expect(await invokeToolHooks()).toMatchObject({
    outcome: 'blocked',
    hook: 'a.ts',
    content: expect.stringMatching(expectedReason),
  })
  settings.applyEdits([{ path: ['hooks', 'files', 'a.ts', 'enabled'], value: false }])
  expect(await invokeToolHooks()).toEqual(TOOL_RESULT)
})

function openWorkspaceHooks(files) {
  const fixture = openTestHooks({})
  const directory = join(fixture.workspace, '.turnout/hooks')
  writeFiles(directory, files)
  const id = join(directory, 'w.ts')
  const { loader } = fixture.hooks
  return { ...fixture, directory, id, trustFile: () => loader.trustFile(id, loader.getSources(id).hash) }
}

test('runs only the trusted version of a workspace hook and its imports', async () => {
  const { hooks, invokeToolHooks, directory, errors, id, trustFile } = openWorkspaceHooks({
    'w.ts': createToolHookSource(
      'word',
      `import { word } from './_word'; import fs from 'node:fs'; fs.writeFileSync(new URL('ran', import.meta.url), '')`,
    ),
    '_word.ts': 'export const word = "one"',
  })
  await hooks.getPreRouteHandlers('c')
  expect(await invokeToolHooks()).toEqual(TOOL_RESULT)
  expect(existsSync(join(directory, 'ran'))).toBe(false)
  expect(errors).toEqual([expect.stringContaining('trust')])
  trustFile()
  const { hash } = hooks.loader.getSources(id)
  expect((await invokeToolHooks()).content).toBe('one')
  writeFiles(directory, { '_word.ts': 'export const word = "two"' })
  await invokeToolHooks({ exit: true })
  expect((await invokeToolHooks()).content).toBe('one')
  expect(() => hooks.loader.trustFile(id, hash)).toThrow('changed')
  trustFile()
  expect((await invokeToolHooks()).content).toBe('two')
})

test.each(['ts', 'cjs', 'mjs'])(
  "rejects a workspace hook's import of a .%s file that is not in the trusted hash",
  async (extension) => {
    const { hooks, invokeToolHooks, trustFile } = openWorkspaceHooks({
      'w.ts': createToolHookSource('"ran"', `const name = './_x.${extension}'; await import(name)`),
      [`_x.${extension}`]: '1',
    })
    await hooks.getPreRouteHandlers('c')
    trustFile()
    expect((await invokeToolHooks()).content).toContain('not among the trusted files')
  },
)

test('removes endpoint API keys from the hook environment', async () => {
  Object.assign(process.env, { HOOK_TEST_KEY: 'key', HOOK_TEST_OTHER: 'other' })
  onTestFinished(() => void delete process.env.HOOK_TEST_KEY)
  const endpoints = { box: { kind: 'ollama', api_key_env: 'HOOK_TEST_KEY' } }
  const { invokeToolHooks } = openTestHooks(
    { 'a.ts': createToolHookSource('[process.env.HOOK_TEST_KEY, process.env.HOOK_TEST_OTHER].join()') },
    { endpoints },
  )
  expect((await invokeToolHooks()).content).toBe(',other')
})

test('loads a new file in a watched directory automatically', async () => {
  const { hooks, directory } = openTestHooks({})
  hooks.watchFiles()
  writeFiles(directory, { 'a.ts': createToolHookSource('""') })
  await vi.waitFor(() => expect(hooks.loader.state[0].files).toMatchObject([{ status: 'active' }]), 15_000)
})
