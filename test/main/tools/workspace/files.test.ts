import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { replaceText } from '../../../../src/main/tools/workspace/replace-text.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'
import { openTestToolRegistry } from '../../../support/tool-registry.ts'

const testOnPosix = test.skipIf(process.platform === 'win32')

test("lists a role's tools in a fixed order, and only clarify when there is no workspace", async () => {
  const { listTools } = openTestToolRegistry()
  expect((await listTools({ tools: ['bash', 'read'] })).tools.map(({ name }) => name)).toEqual(['read', 'bash'])
  expect((await listTools({}, null)).tools.map(({ name }) => name)).toEqual(['clarify'])
})

test('normalizes argument aliases and types, and reports a missing required argument', async () => {
  const { runTool } = openTestToolRegistry({ a: 'one\ntwo\n' })
  expect((await runTool('read', { file_path: 'a', offset: '2', limit: null })).content).toBe('two\n')
  await expect(runTool('write', { path: 'a' })).rejects.toMatchObject({
    issues: [{ path: 'content', message: 'is required' }],
  })
  await runTool('write', { path: 'a', contents: '' })
  expect((await runTool('read', { path: 'a' })).content).toContain('empty')
})

test('read returns pages within outputLimit that concatenate to the file content', async () => {
  const text = Array.from({ length: 900 }, (_, line) => `line ${line}\n`).join('')
  const { runTool } = openTestToolRegistry({ a: text })
  let combinedText = ''
  for (let offset = 1; offset;) {
    const { content } = await runTool('read', { path: 'a', offset })
    expect(content.length).toBeLessThanOrEqual(2000)
    combinedText += content.split('\n[Lines')[0]
    offset = Number(/offset (\d+)/.exec(content)?.[1])
  }
  expect(combinedText).toBe(text)
})

test('read returns image data, and rejects binary files and directories', async () => {
  const bytes = Buffer.from([0x89, 0x50, 0, 1])
  const { runTool } = openTestToolRegistry({ 'a.png': bytes, 'b.bin': bytes })
  expect((await runTool('read', { path: 'a.png' })).images).toEqual([
    { mediaType: 'image/png', base64: bytes.toString('base64') },
  ])
  await expect(runTool('read', { path: 'b.bin' })).rejects.toThrow('binary')
  await expect(runTool('read', { path: '.' })).rejects.toThrow('folder')
})

testOnPosix('rejects paths outside the workspace or inside the data directory', async () => {
  const outside = createTempDirectory()
  const { runTool, resolvePath } = openTestToolRegistry()
  symlinkSync(outside, resolvePath('linked'))
  symlinkSync(join(outside, 'new'), resolvePath('dangling'))
  for (const path of ['../x', join(outside, 'x'), 'linked/new/x', 'dangling', 'data/hooks/x.ts']) {
    for (const tool of ['read', 'write', 'glob', 'grep']) {
      const extraArgs = tool === 'write' ? { content: 'x' } : { pattern: 'x' }
      await expect(runTool(tool, { path, ...extraArgs })).rejects.toThrow(/outside|data folder/)
    }
  }
  expect(readdirSync(outside)).toEqual([])
})

testOnPosix('a write fails if its file or parent directory changed while approval was pending', async () => {
  const { prepareToolCall, resolvePath } = openTestToolRegistry({ a: 'old\n' })
  mkdirSync(resolvePath('sub'))
  const [changed, moved] = [
    await prepareToolCall('write', { path: 'a', content: 'new\n' }),
    await prepareToolCall('write', { path: 'sub/b', content: 'x' }),
  ]
  expect(changed.approval?.diff).toContain('-old\n+new')
  writeFileSync(resolvePath('a'), 'mine\n')
  rmSync(resolvePath('sub'), { recursive: true })
  symlinkSync(createTempDirectory(), resolvePath('sub'))
  await expect(changed.run()).rejects.toThrow('changed')
  await expect(moved.run()).rejects.toThrow('outside')
})

testOnPosix('edit preserves the BOM, line endings and file mode, and rejects non-UTF-8 files', async () => {
  const { runTool, resolvePath } = openTestToolRegistry({
    a: '\uFEFFone\r\ntwo\r\n',
    latin: Buffer.from('caf\xe9', 'latin1'),
  })
  chmodSync(resolvePath('a'), 0o755)
  await runTool('edit', { path: 'a', old_string: 'one\ntwo', new_string: '$&\n2' })
  expect(readFileSync(resolvePath('a'), 'utf8')).toBe('\uFEFF$&\r\n2\r\n')
  expect(statSync(resolvePath('a')).mode & 0o777).toBe(0o755)
  await expect(runTool('edit', { path: 'a', old_string: '\n', new_string: '' })).rejects.toThrow('more than once')
  await expect(runTool('edit', { path: 'latin', old_string: 'c', new_string: 'd' })).rejects.toThrow('UTF-8')
})

test('a diff that exceeds MAX_DIFF_EDITS still includes every line', async () => {
  const { prepareToolCall } = openTestToolRegistry({ a: 'a\n'.repeat(1500) })
  const { approval } = await prepareToolCall('write', { path: 'a', content: 'b\n'.repeat(1500) })
  expect(approval?.diff?.match(/^(-a|\+b)$/gm)).toHaveLength(3000)
})

test('replaceText gives equivalent results for CRLF and LF text', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '\n') })
  const toCrlf = (lf: string) => lf.replaceAll('\n', '\r\n')
  fc.assert(
    fc.property(text, text.filter(Boolean), text, (context, oldText, newText) => {
      const file = `${context}${oldText}\n${context}`
      expect(replaceText(toCrlf(file), oldText, newText, true)).toBe(toCrlf(file.replaceAll(oldText, newText)))
    }),
    { seed: 1 },
  )
})

test('glob and grep skip ignored files and the data directory, do not parse patterns as flags, and truncate output', async () => {
  const files = {
    '.gitignore': '*.log\n',
    'a.log': '--flag',
    'src/b.ts': 'x\r\n--flag\r\n',
    many: 'hit\n'.repeat(9000),
  }
  const { runTool } = openTestToolRegistry(files, '# --flag')
  expect((await runTool('glob', { pattern: '**/*' })).content).toBe('.gitignore\nmany\nsrc/b.ts')
  expect((await runTool('glob', { pattern: '*.ts' })).content).toBe('src/b.ts')
  expect((await runTool('grep', { pattern: '--flag$' })).content).toBe('src/b.ts:2:--flag')
  await expect(runTool('grep', { pattern: 'f(' })).rejects.toThrow('literal')
  const truncatedResult = await runTool('grep', { pattern: 'hit', path: 'many' })
  expect([truncatedResult.truncated, truncatedResult.content.length <= 2000]).toEqual([true, true])
})

test('tools with side effects reject undeclared arguments', async () => {
  const { runTool, resolvePath } = openTestToolRegistry({ log: 'kept\n' })
  await expect(runTool('write', { path: 'log', content: 'more', append: true })).rejects.toThrow('append: is not an')
  await expect(runTool('bash', { command: 'echo gone > log', cwd: 'build' })).rejects.toThrow('cwd: is not an')
  expect((await runTool('read', { path: 'log', numbers: true })).content).toBe('kept\n')
  await runTool('write', { path: 'log', content: 'new', append: false, description: 'Start afresh' })
  expect(readFileSync(resolvePath('log'), 'utf8')).toBe('new')
})
