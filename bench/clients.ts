/**
 * Runs the real Claude Code and Codex through the gateway, with the app's generated client configuration and a scripted
 * model. Usage: `node bench/clients.ts BIN_DIRECTORY [claude|codex]`
 */
import assert from 'node:assert/strict'
import { execFile, execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { stringify } from 'yaml'
import { createApp } from '../src/main/app.ts'
import { generateGatewayToken } from '../src/main/gateway/gateway-controller.ts'
import { startGateway } from '../src/main/gateway/server.ts'
import { LabelBlockCache } from '../src/main/labels/analytics/label-block-cache.ts'
import { getLabelPage } from '../src/main/labels/analytics/label-page.ts'
import { summarizeLabels } from '../src/main/labels/analytics/summary.ts'
import { resolveDataPaths } from '../src/main/platform/data-paths.ts'
import { formatClientSetup } from '../src/shared/gateway/client-setup.ts'
import { type ScriptedReply, type ScriptedRequest, startScriptedServer } from '../test/support/scripted-server.ts'

const PING_INTERVAL_MS = 1000
const CONTEXT_WINDOW = 131_072
const LABEL_FLUSH_DELAY_MS = 200
const OVERFLOW_REPLY = { status: 400, error: `This model's maximum context length is ${CONTEXT_WINDOW} tokens.` }
const FIX_COMMAND = `echo 'module.exports = (a, b) => a + b' > sum.js`

const CLIENTS = {
  claude: {
    promptFlags: '--allowedTools Bash --permission-mode default -p',
    resumeFlags: '--continue -p',
    createShellCall: (command: string) => ({ name: 'Bash', arguments: { command } }),
  },
  codex: {
    promptFlags: 'exec --sandbox workspace-write',
    resumeFlags: 'exec resume --last',
    createShellCall: (cmd: string) => ({ name: 'exec_command', arguments: { cmd } }),
  },
}
type Client = keyof typeof CLIENTS

/** Disables all Codex network requests except those to the gateway. */
const OFFLINE_CODEX_CONFIG = `check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
`

function createProject(directory: string): void {
  mkdirSync(directory)
  writeFileSync(join(directory, 'package.json'), '{ "scripts": { "test": "node sum.test.js" } }')
  writeFileSync(join(directory, 'sum.js'), 'module.exports = (a, b) => a - b\n')
  const testSource = `require('assert').equal(require('./sum.js')(2, 3), 5)\nconsole.log('Tests: 1 passed')\n`
  writeFileSync(join(directory, 'sum.test.js'), testSource)
  // Both clients include git metadata in their prompts.
  for (const command of [
    'init -q',
    'config user.name Maria',
    'config user.email maria@fastmail.com',
    'add .',
    'commit -qm Start',
  ]) {
    execFileSync('git', command.split(' '), { cwd: directory, env: { PATH: process.env.PATH } })
  }
}

async function checkClient(client: Client, binDirectory: string): Promise<void> {
  const tempDirectory = mkdtempSync(join(tmpdir(), 'turnout-clients-'))
  // Codex requires a home directory outside the system temp directory.
  mkdirSync('.cache', { recursive: true })
  const HOME = mkdtempSync(resolve('.cache', 'client-home-'))
  mkdirSync(join(HOME, '.codex'))
  writeFileSync(join(HOME, '.codex', 'config.toml'), OFFLINE_CODEX_CONFIG)
  const cwd = join(tempDirectory, 'project')
  createProject(cwd)

  const server = await startScriptedServer({
    kind: 'openai',
    models: ['small', 'large'].map((name) => ({ name, window: CONTEXT_WINDOW })),
  })
  const dataPaths = resolveDataPaths({ TURNOUT_HOME: tempDirectory })
  const endpoints = { box: { kind: 'openai', url: server.url, zone: 'device' } }
  const tiers = { efficient: { models: ['box/small'] }, capable: { models: ['box/large'] } }
  writeFileSync(dataPaths.settings, stringify({ endpoints, tiers }))
  const app = createApp(dataPaths, { info() {}, warn: console.warn })
  const token = generateGatewayToken()
  const gateway = await startGateway(app, { port: 0, token, pingMs: PING_INTERVAL_MS })
  const setup = formatClientSetup(client, {
    url: gateway.url,
    token,
    route: 'auto',
    window: CONTEXT_WINDOW,
    shell: 'posix',
  })
  const env = { HOME, PATH: [binDirectory, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter) }
  const { promptFlags, resumeFlags, createShellCall } = CLIENTS[client]

  function runClient(flags: string, prompt: string): Promise<string> {
    return new Promise((resolveOutput) => {
      const command = `exec env ${setup} ${flags} '${prompt}' </dev/null`
      execFile('sh', ['-c', command], { cwd, env, timeout: 60_000 }, (_, stdout, stderr) =>
        resolveOutput(stdout + stderr),
      )
    })
  }

  try {
    const steps = ['npm test', FIX_COMMAND, 'npm test']
    server.reply = ({ messages }): ScriptedReply => {
      const step = messages.filter(({ role }) => role === 'tool').length
      const command = steps[step]
      if (!command) return { text: 'The sum is fixed.' }
      return { reasoning: `Step ${step}.`, toolCalls: [{ id: `call_${step}`, ...createShellCall(command) }] }
    }
    const output = await runClient(promptFlags, 'Make the tests pass.')
    await sleep(LABEL_FLUSH_DELAY_MS)
    const blockCache = new LabelBlockCache(app.store.database)
    const filter = { origin: 'gateway' as const }
    const labels = getLabelPage(blockCache, { filter, slice: {}, limit: 100 }).labels.reverse()
    console.table(labels, ['tier', 'reason', 'task', 'pii', 'next_severity', 'next_tests', 'next_repeat', 'outcome'])
    assert.match(output, /The sum is fixed/)
    assert.match(readFileSync(join(cwd, 'sum.js'), 'utf8'), /a \+ b/, output)
    assert.deepEqual(
      labels.map((label) => label.next_tests),
      ['fail', 'none', 'pass', null],
    )
    assert.equal(
      summarizeLabels(blockCache, filter, { prices: {}, primaryModels: { efficient: null, capable: null } }).decisions,
      4,
    )
    assert.ok(
      labels.every(({ pii }) => pii === false),
      'Expected pii to be false on every label, but the scanner flagged the client’s built-in prompt.',
    )
    const [previousRequest, lastRequest] = server.requests.slice(-2) as [ScriptedRequest, ScriptedRequest]
    assert.deepEqual(
      lastRequest.messages.slice(0, previousRequest.messages.length),
      previousRequest.messages,
      'The last request does not start with the previous request’s messages, so the prompt cache would miss.',
    )
    assert.equal(
      lastRequest.messages.findLastIndex(({ role }) => role === 'system'),
      0,
    )
    console.log(`${client}: completed the task`)

    if (client === 'claude') {
      const search = { toolCalls: [{ id: 'search', name: 'ToolSearch', arguments: { query: 'select:NotebookEdit' } }] }
      server.reply = ({ messages }): ScriptedReply | string => (messages.at(-1)?.role === 'tool' ? 'Found.' : search)
      await runClient(resumeFlags, 'Load the notebook tool.')
      const toolNames = server.requests
        .at(-1)
        ?.body.tools.map((tool: { function: { name: string } }) => tool.function.name)
      assert.ok(
        toolNames.includes('NotebookEdit'),
        `Expected the deferred tool NotebookEdit in the upstream request, but got ${toolNames}.`,
      )
    }

    for (const [timing, delayMs] of [
      ['before', 0],
      ['inside', 1.5 * PING_INTERVAL_MS],
    ] as const) {
      server.reply = () => 'Hello.'
      await runClient(promptFlags, 'Say hello.')
      const summary = `An overflow came ${timing} the stream.`
      let wasSummarised = false
      server.reply = ({ messages, text }): ScriptedReply | string => {
        if (messages.some(({ content }) => content.includes(summary))) return 'Going on.'
        if (!/(?:detailed|handoff) summary/i.test(text)) return { ...OVERFLOW_REPLY, wait: delayMs }
        wasSummarised = true
        return summary
      }
      const overflowOutput = await runClient(resumeFlags, 'Now tidy up.')
      const compactedImmediately = wasSummarised
      assert.match(compactedImmediately ? overflowOutput : await runClient(resumeFlags, 'Go on.'), /Going on\./)
      console.log(
        `${client}: compacted ${compactedImmediately ? 'at once' : 'at the next message'} on an overflow ${timing} the stream`,
      )
    }
  } finally {
    await gateway.close()
    await Promise.all([app.close(), server.close()])
    for (const directory of [tempDirectory, HOME]) rmSync(directory, { recursive: true, force: true })
  }
}

const [binDirectory, selectedClient] = process.argv.slice(2)
if (!binDirectory) throw new Error('Usage: node bench/clients.ts BIN_DIRECTORY [claude|codex]')
for (const client of Object.keys(CLIENTS) as Client[])
  if (!selectedClient || selectedClient === client) await checkClient(client, resolve(binDirectory))
