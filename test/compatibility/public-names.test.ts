/** Snapshots of the names that user programs depend on. Removing or renaming one needs an upgrade step in the changelog. */
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { getExportColumns } from '../../src/main/labels/export/columns.ts'
import { settingsSchema } from '../../src/shared/settings/settings.ts'
import { createReplySequence, createScriptedDataPaths } from '../support/app.ts'
import { runCli } from '../support/cli.ts'
import { startTestGateway } from '../support/gateway.ts'
import { createTempDirectory } from '../support/temp-directory.ts'

function expectSnapshot(name, lines) {
  return expect(`${[...new Set(lines)].sort().join('\n')}\n`).toMatchFileSnapshot(`snapshots/${name}.txt`)
}

/** Lists each key path of a JSON Schema, with its default and its enum values. */
function listSchemaPaths(schema, path) {
  const values = schema.enum ?? (schema.const === undefined ? [] : [schema.const])
  const routeType = schema.properties?.type?.const
  const prefix = routeType ? `${path}(${routeType})` : path
  return [
    path,
    ...values.map((value) => `${path} = ${value}`),
    ...(schema.default === undefined ? [] : [`${path} default ${JSON.stringify(schema.default)}`]),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, child]) => listSchemaPaths(child, `${prefix}.${key}`)),
    ...[schema.additionalProperties, schema.items].flatMap((child) =>
      child ? listSchemaPaths(child, `${path}.*`) : [],
    ),
    ...(schema.anyOf ?? schema.oneOf ?? []).flatMap((child) => listSchemaPaths(child, path)),
  ]
}

function listKeyPaths(value, path) {
  // `ranking` is empty unless the embedding model is installed and loads in time.
  if (path.endsWith('.ranking')) return [path]
  if (Array.isArray(value)) return [path, ...value.flatMap((item) => listKeyPaths(item, `${path}[]`))]
  if (value === null || typeof value !== 'object') return [path]
  return Object.entries(value).flatMap(([key, child]) => listKeyPaths(child, `${path}.${key}`))
}

test('settings keys, values and defaults', async () => {
  const schema = z.toJSONSchema(settingsSchema, { io: 'input', unrepresentable: 'any' })
  await expectSnapshot('settings', listSchemaPaths(schema, 'settings'))
})

test('hook types', async () => {
  const source = readFileSync(new URL('../../src/main/hooks/api.ts', import.meta.url), 'utf8')
  const declarations = source.replaceAll(/\/\*[\s\S]*?\*\/|\/\/.*/g, '').replaceAll(/\s*\n/g, '\n')
  await expect(declarations.trimStart()).toMatchFileSnapshot('snapshots/hook-types.txt')
})

test('label export columns', async () => {
  const columns = getExportColumns(true).map(({ name, type }) => `${name} ${type}\n`)
  await expect(columns.join('')).toMatchFileSnapshot('snapshots/export-columns.txt')
})

test('`chat --json` events and exported conversation keys', async () => {
  const toolCalls = [{ name: 'write', arguments: { path: 'notes.txt', content: 'Done.\n' } }]
  const usage = { prompt: 9, completion: 2, cached: 1 }
  const { dataPaths } = await createScriptedDataPaths({
    reply: createReplySequence(
      { reasoning: 'Plan.', toolCalls, usage },
      { status: 500, error: 'down' },
      { text: 'Written.', usage },
    ),
    settings: { multi_role_router: { auto: false } },
  })
  const workspace = createTempDirectory()
  const attachment = join(workspace, 'input.txt')
  writeFileSync(attachment, 'Input.\n')
  const options = ['--role', 'code', '--workspace', workspace, '--attach', attachment]
  const chat = await runCli(dataPaths.directory, ['chat', 'Thanks!', '--json', ...options], { input: '1\n' })
  expect(chat.code).toBe(0)
  const events = chat.parseRows()
  await expectSnapshot(
    'chat-events',
    events.flatMap((event) => listKeyPaths(event, event.message ? `message(${event.message.kind})` : event.type)),
  )
  const exported = await runCli(dataPaths.directory, [
    'conversations',
    'export',
    events[0].conversation,
    '--format',
    'json',
  ])
  await expectSnapshot('conversation-json', listKeyPaths(JSON.parse(exported.stdout), 'export'))
})

test('gateway headers and metrics', async () => {
  const {
    postRequest: post,
    url,
    token,
  } = await startTestGateway({
    reply: () => ({ text: 'Hi', usage: { prompt: 9, completion: 2 } }),
  })
  const response = await post('/v1/chat/completions', { model: 'auto', messages: [{ role: 'user', content: 'Hello' }] })
  await response.text()
  await expectSnapshot(
    'gateway-headers',
    response.headers.keys().filter((name) => name.startsWith('x-')),
  )

  const metrics = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } })
  const lines = (await metrics.text()).split('\n').filter((line) => line !== '' && !line.startsWith('# HELP'))
  await expectSnapshot(
    'gateway-metrics',
    lines.map((line) => (line.startsWith('#') ? line : line.replace(/ \S+$/, ''))),
  )
})
