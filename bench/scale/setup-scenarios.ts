/** Scenarios for large settings and for CLI commands that read rows or query endpoints. Timings include CLI startup. */
import assert from 'node:assert/strict'
import { generateWords } from '../support/synthetic-history.ts'
import { type BenchmarkEnvironment, generateArray, type ScaleScenario } from './benchmark-environment.ts'

const ROLES = ['code', 'knowledge', 'ml', 'ops']
const TOPICS = ['a Python function', 'the Roman empire', 'training a network', 'a systemd service']

const generateRecord = (count: number, keyPrefix: string, createValue: () => object): object =>
  Object.fromEntries(generateArray(count, (index) => [`${keyPrefix}-${index}`, createValue()]))

/** Each role adds about ten lines to the settings file. */
function configureRoles(environment: BenchmarkEnvironment, count: number): void {
  const createRole = (): object => ({
    description: generateWords(12),
    system_prompt: generateWords(60),
    examples: generateArray(5, () => generateWords(8)),
  })
  environment.writeSettings({ roles: { default: {}, ...generateRecord(count, 'role', createRole) } })
}

const createRowScenario = (command: string, baseSize: number): ScaleScenario => ({
  description: '# rows',
  baseSize,
  prepareOperation(environment, size) {
    const formatRow = (index: number): string =>
      JSON.stringify({ text: `Tell me about ${TOPICS[index % 4]} and ${generateWords(3)}`, role: ROLES[index % 4] })
    const file = environment.writeFile('rows.jsonl', generateArray(size, formatRow).join('\n'))
    return () => environment.runCli(command, file)
  },
})

export const SETUP_SCENARIOS: Record<string, ScaleScenario> = {
  hooks: {
    description: '`chat` with # hook files',
    baseSize: 3,
    prepareOperation(environment, size) {
      const source =
        'export default (turnout: Turnout) => turnout.runHook((_ctx, config, original) => original(config))'
      for (let fileIndex = 0; fileIndex < size; fileIndex++)
        environment.writeFile(`home/hooks/hook${fileIndex}.ts`, `// ${generateWords(5)}\n${source}`)
      return () => environment.runCli('chat', 'Hello')
    },
  },
  mcp: {
    description: '`chat` with # MCP tools',
    baseSize: 50,
    prepareOperation(environment, size) {
      const args = [`${import.meta.dirname}/mcp-server.ts`, String(size)]
      environment.writeSettings({ mcp_servers: { many: { command: process.execPath, args } } })
      return async () => {
        await environment.runCli('chat', 'Hello')
        assert(environment.server.requests.some(({ body }) => body.tools?.length >= size))
      }
    },
  },
  roles: {
    description: 'The first `chat` with # roles of five examples',
    baseSize: 10,
    prepareOperation(environment, size) {
      configureRoles(environment, size)
      return () => environment.runCli('chat', 'Why does this regex backtrack?')
    },
  },
  settings: {
    description: 'One change to # lines of settings',
    baseSize: 300,
    async prepareOperation(environment, size) {
      environment.writeSettings({ routes: generateRecord(size / 3, 'route', () => ({ type: 'auto', threshold: 0.6 })) })
      const { settings } = await environment.getApp()
      return () => settings.applyEdits([{ path: ['appearance', 'theme'], value: 'dark' }])
    },
  },
  route: createRowScenario('route', 200),
  learn: createRowScenario('learn', 200),
  'models-list': {
    description: '# models',
    baseSize: 50,
    prepareOperation(environment, size) {
      environment.server.models.push(...generateArray(size, (index) => `model-${index}`))
      return async () => assert((await environment.runCli('models', 'list')).split('\n').length > size)
    },
  },
  doctor: {
    description: '# endpoints, each with a model in a tier',
    baseSize: 3,
    prepareOperation(environment, size) {
      const endpoints = generateRecord(size, 'lab', () => ({
        kind: 'openai',
        url: environment.server.url,
        zone: 'device',
      }))
      environment.writeSettings({
        endpoints,
        tiers: { efficient: { models: generateArray(size, (index) => `lab-${index}/small`) } },
      })
      return () => environment.runCli('doctor')
    },
  },
}
