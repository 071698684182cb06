import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { removeRole, saveRole } from '../../../src/main/settings/role-edits.ts'
import { SettingsFile } from '../../../src/main/settings/settings-file.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

function openSettings(source) {
  const path = join(createTempDirectory(), 'settings.yaml')
  writeFileSync(path, source)
  return { settings: new SettingsFile(path), readRoles: () => parse(readFileSync(path, 'utf8')).roles }
}

const formatSource = (parameters) => `roles:\n  code-worker:\n    parameters: ${parameters}\n`

test.each([
  [
    '{ temperature: 0.2, top_p: 0.9, max_tokens: 8000, reasoning: high }',
    { temperature: 0.2, top_p: 0.9, max_tokens: 8000, reasoning: 'high' },
  ],
  ['{ reasoning: off }', { reasoning: 'off' }],
  ['{ reasoning: false }', { reasoning: 'off' }],
  ['', {}],
])('accepts `parameters: %s`', (parameters, expected) => {
  const { settings } = openSettings(formatSource(parameters))
  expect(settings.state.validationError).toBeNull()
  expect(settings.current.roles[0].parameters).toEqual(expected)
})

test.each([
  ['{ temperature: 2.5 }', /line 3.*parameters.temperature.*expected a number from 0 to 2, but got 2.5/],
  ['{ temperature: warm }', /temperature.*but got "warm"/],
  ['{ top_p: 0 }', /top_p.*above 0 and at most 1, but got 0/],
  ['{ max_tokens: 1.5 }', /max_tokens.*whole number of at least 1, but got 1.5/],
  ['{ reasoning: on }', /reasoning.*expected off, low, medium or high, but got "on"/],
  ['{ top_k: 4 }', /top_k/],
])('rejects `parameters: %s`', (parameters, expected) => {
  expect(openSettings(formatSource(parameters)).settings.state.validationError).toMatch(expected)
})

test('saving parameters writes no other key, and clearing them removes the key', () => {
  const { settings, readRoles } = openSettings('')
  saveRole(settings, 'code-worker', { parameters: { reasoning: 'off' } })
  expect(readRoles()['code-worker']).toEqual({ parameters: { reasoning: 'off' } })
  saveRole(settings, 'code-worker', { parameters: {} })
  expect(readRoles()['code-worker']).toEqual({})
})

test.each(['code-worker', 'legal'])(
  'restoring the removed role %s does not write its default system prompt',
  (name) => {
    const { settings, readRoles } = openSettings('roles: { default: {}, code-worker: {}, legal: { description: Law } }')
    const role = settings.current.roles.find((candidate) => candidate.name === name)
    removeRole(settings, name)
    saveRole(settings, name, { description: role.description, system_prompt: role.system_prompt })
    expect(readRoles()[name]).not.toHaveProperty('system_prompt')
    expect(settings.current.roles).toContainEqual(role)
  },
)
