import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { removeRole, saveRole } from '../../../src/main/settings/role-edits.ts'
import { parseSettings, SettingsFile } from '../../../src/main/settings/settings-file.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

function openSettingsFile(source) {
  const path = join(createTempDirectory(), 'settings.yaml')
  if (source !== undefined) writeFileSync(path, source)
  const file = new SettingsFile(path)
  onTestFinished(() => file.close())
  return {
    file,
    path,
    readText: () => readFileSync(path, 'utf8'),
    getRoleNames: () => file.current.roles.map(({ name }) => name),
  }
}

test.each([
  ['0.2', 1],
  ['500', 120],
  ['"x"', 30],
])('parses a pre_route_timeout of %s as %i', (value, seconds) => {
  expect(parseSettings(`hooks: { pre_route_timeout: ${value} }`).hooks.pre_route_timeout).toBe(seconds)
})

test.each([
  ['tiers:\n  capable:\n    modles: []', 'line 3: tiers.capable.modles: no such setting'],
  [
    '\n\ntiers:\n  efficient:\n    models:\n      - qwen',
    'line 6: tiers.efficient.models.0: write a model as endpoint/model',
  ],
  ['roles:\n  law: { route: fast, description: Law }', 'line 2: roles.law.route: no such route'],
  ['tiers:\n  efficient: { enabled: false }\n  capable: { enabled: false }', 'at least one tier must stay on'],
  ['tiers:\n\tcapable: {}', 'line 2'],
  ['tiers:\n  capable: {}\n  capable: {}', 'line 3: duplicate key "capable"'],
  ['tiers:\n  capable: *big\n  efficient: &big {}', 'line 2: alias *big has no preceding anchor &big'],
])('the validation error includes the line number and key for %j', (source, message) => {
  expect(() => parseSettings(source)).toThrow(message)
})

test('a BOM, CRLF line endings and empty sections do not affect the parsed settings', () => {
  const expected = openSettingsFile('tiers:\n  capable: { models: [a/b] }\n').file.state
  const actual = openSettingsFile(
    '\uFEFFtiers:\r\n  capable: { models: [a/b] }\r\n  efficient:\r\n\r\nhooks:\r\nroles:\r\n',
  ).file.state
  expect([actual.settings, actual.validationError]).toEqual([expected.settings, null])
})

test('ignores roles that are not mappings, and a built-in role inherits defaults for omitted fields', () => {
  expect(parseSettings('roles: { a: 3, b: }').roles).toHaveLength(5)
  expect(parseSettings('roles: { a: 3, code-worker: { route: capable } }').roles).toMatchObject([
    { name: 'code-worker', route: 'capable', description: expect.stringContaining('Programming') },
  ])
})

test('an edit preserves comments, and an invalid edit does not modify the file', () => {
  const { file, readText } = openSettingsFile('# mine\ntiers:\n  capable:\n    enabled: true # the big one\n')
  file.applyEdits([{ path: ['tiers', 'capable', 'enabled'], value: false }])
  const edited = '# mine\ntiers:\n  capable:\n    enabled: false # the big one\n'
  expect(readText()).toBe(edited)
  expect(() => file.applyEdits([{ path: ['tiers', 'efficient', 'enabled'], value: false }])).toThrow('must stay on')
  expect(readText()).toBe(edited)
})

test('reloads after an external edit, and retains the last valid settings after an invalid one', async () => {
  const { file, path } = openSettingsFile('')
  file.watch()
  await vi.waitFor(() => {
    writeFileSync(path, 'appearance: { theme: dark }')
    expect(file.current.appearance.theme).toBe('dark')
  }, 10_000)
  writeFileSync(path, 'appearance: { theme: purple }')
  await vi.waitFor(() => expect(file.state.validationError).toContain('line 1: appearance.theme'), 10_000)
  expect(file.current.appearance.theme).toBe('dark')
})

test('has no endpoints if the file has never been valid', () => {
  expect(openSettingsFile('endpoints: [').file.current.endpoints).toEqual({})
})

test('adding a role preserves the built-in roles, and the last enabled role cannot be removed or disabled', () => {
  const { file, getRoleNames } = openSettingsFile()
  saveRole(file, 'law', { description: 'Contracts' })
  expect(getRoleNames()).toEqual(['code-worker', 'knowledge-worker', 'ml-worker', 'ops-worker', 'default', 'law'])
  for (const name of getRoleNames().slice(0, -1)) removeRole(file, name)
  expect(() => removeRole(file, 'law')).toThrow('must stay on')
  expect(() => saveRole(file, 'law', { enabled: false })).toThrow('must stay on')
  expect(getRoleNames()).toEqual(['law'])
})

test('accepts on/off booleans, a null list and a built-in role without fields', () => {
  const source =
    'multi_role_router: { auto: off }\ntiers:\n  capable:\n    models:\nroles:\n  default:\n  law: { description: Law }'
  expect(parseSettings(source)).toMatchObject({
    multi_role_router: { auto: false },
    tiers: { capable: { models: [] } },
    roles: [{ name: 'default' }, { name: 'law' }],
  })
  expect(() => parseSettings('\nhooks: *nope')).toThrow('line 2')
})

test.each(['\r\n', '\r'])('parses a file with a BOM and %j line endings', (lineEnding) => {
  const path = join(createTempDirectory(), 'settings.yaml')
  writeFileSync(path, ['\uFEFF# Настройки', '', 'gateway:', '  port: 4100', ''].join(lineEnding))
  expect(new SettingsFile(path).state).toMatchObject({ validationError: null, settings: { gateway: { port: 4100 } } })
})

test('rejects a file or an edit that exceeds the size limit', () => {
  const { file, path, readText } = openSettingsFile('appearance: { theme: dark }\n')
  const prompt = { path: ['roles', 'default', 'system_prompt'], value: 'x'.repeat(1_000_000) }
  expect(() => file.applyEdits([prompt])).toThrow('over the limit of 1 MB')
  expect(readText()).toBe('appearance: { theme: dark }\n')

  writeFileSync(path, `# ${prompt.value}\n`)
  file.reload()
  expect(file.state.validationError).toContain('over the limit of 1 MB')
  expect(file.current.appearance.theme).toBe('dark')
})

test('reports only the first 20 validation errors', () => {
  const endpoints = Array.from({ length: 1000 }, (_, index) => `  e${index}: 1`).join('\n')
  expect(openSettingsFile(`endpoints:\n${endpoints}`).file.state.validationError.split('\n')).toHaveLength(20)
})

test('resolves YAML aliases and rejects more than 500', () => {
  expect(parseSettings('tiers: { efficient: &all { models: [a/b] }, capable: *all }').tiers.capable.models).toEqual([
    'a/b',
  ])
  const source = Array.from({ length: 501 }, (_, index) => `- &a${index} 1\n- *a${index}\n`).join('')
  expect(() => parseSettings(source)).toThrow('line 1002: the file exceeds the limit of 500 aliases')
})
