import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { isProcessAlive } from '../../../../src/main/platform/processes/process-alive.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

const getSourceUrl = (file) => new URL(`../../../../src/main/platform/processes/${file}`, import.meta.url).href
const POLL_OPTIONS = { timeout: 30_000 }

/**
 * `set -m` gives each job its own process group. The second job is also reparented, and the third has no `TURNOUT_TREE`
 * variable.
 */
const COMMAND = `set -m; sleep 90 & a=$!; b=$(sleep 90 >/dev/null & echo $!); env -i sleep 90 & echo $$ $a $b $! >"$0"; wait`

test.skipIf(process.platform === 'win32').each([
  ['contained-process.ts', 'startContainedProcess', '{ env: process.env }'],
  ['process-tree.ts', 'runProgram', 'undefined'],
])(
  '%s: all descendants from %s are terminated when the parent is killed, including those outside the process group',
  async (file, functionName, lastArgument) => {
    const pidFile = join(createTempDirectory(), 'pids')
    const args = JSON.stringify(['-c', COMMAND, pidFile])
    const script = `import { ${functionName} } from '${getSourceUrl(file)}'; await ${functionName}('bash', ${args}, ${lastArgument})`
    const parentProcess = spawn(process.execPath, ['--input-type=module', '-e', script], { stdio: 'ignore' })
    onTestFinished(() => void parentProcess.kill('SIGKILL'))
    await vi.waitFor(() => expect(readFileSync(pidFile, 'utf8')).toMatch(/\n/), POLL_OPTIONS)
    const pids = readFileSync(pidFile, 'utf8').split(' ').map(Number)
    expect(pids.filter(isProcessAlive)).toHaveLength(4)
    parentProcess.kill('SIGKILL')
    await expect.poll(() => pids.filter(isProcessAlive), POLL_OPTIONS).toEqual([])
  },
)
