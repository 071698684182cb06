import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { stringify } from 'yaml'
import { HookService } from '../../src/main/hooks/hook-service.ts'
import { SettingsFile } from '../../src/main/settings/settings-file.ts'
import { createTempDirectory } from './temp-directory.ts'

export const createHookSource = (body, preamble = '') => `${preamble}\nexport default (turnout: Turnout) => { ${body} }`

export function writeFiles(directory, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true })
    writeFileSync(join(directory, name), text)
  }
}

const RUN_CONFIG = { system_prompt: '', preamble_messages: [], model_settings_overrides: { top_p: 0.5 } }
export const RUN_OUTPUT = { content: 'reply', reason: 'Completed', usage: { prompt_tokens: 3, completion_tokens: 2 } }
export const TOOL_RESULT = { content: 'real', class: 'read', outcome: 'ok' }

/** Loads `files` as hooks, without an agent loop. */
export function openTestHooks(files, settings = {}) {
  const [dataDirectory, workspace] = [createTempDirectory(), createTempDirectory()]
  const directory = join(dataDirectory, 'hooks')
  writeFiles(directory, files)
  writeFiles(dataDirectory, { 'settings.yaml': stringify(settings) })
  const settingsFile = new SettingsFile(join(dataDirectory, 'settings.yaml'))
  const hooks = new HookService({
    directory,
    settings: settingsFile,
    log: { info() {}, warn() {} },
    getWorkspace: () => workspace,
  })
  onTestFinished(() => hooks.close())
  const errors = []
  hooks.errors.subscribe(({ text }) => errors.push(text))
  const abortController = new AbortController()
  const scope = { conversationId: 'c', signal: abortController.signal }
  const ids = { agent_name: 'default', run_id: 'r' }
  return {
    ...{ hooks, directory, workspace, errors, abortController, settings: settingsFile },
    invokeRunHooks: (runOriginal = async () => RUN_OUTPUT) =>
      hooks.runWithHooks(scope, { ...ids, model_name: 'm' }, RUN_CONFIG, runOriginal),
    invokeToolHooks: (args = {}, runOriginal = async () => TOOL_RESULT) =>
      hooks.runToolWithHooks(scope, { ...ids, tool_name: 'read' }, args, runOriginal),
  }
}

/** Closes `hooks` and returns their non-empty output lines. */
export async function collectHookOutput(hooks) {
  await hooks.close()
  return hooks.loader.state.flatMap(({ files }) => files.flatMap(({ output }) => output.split('\n').filter(Boolean)))
}
