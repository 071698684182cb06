import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'

const CLI_ENTRY_PATH = fileURLToPath(new URL('../../src/main/cli/index.ts', import.meta.url))

export function startCli(dataDirectory, args, env = {}) {
  return spawn(process.execPath, [CLI_ENTRY_PATH, ...args], {
    env: { ...process.env, TURNOUT_HOME: dataDirectory, ...env },
  })
}

/** Runs the CLI until it exits. `parseRows` parses stdout as JSON Lines. */
export async function runCli(dataDirectory, args, { input = '', env = {} } = {}) {
  const child = startCli(dataDirectory, args, env)
  child.stdin.on('error', () => {}).end(input)
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
  const parseRows = () =>
    stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
  return { code, stdout, stderr, parseRows }
}
