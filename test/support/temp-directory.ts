import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** Set in global setup, because test workers may be killed before their exit handlers run. */
const TEMP_ROOT_ENV = 'TURNOUT_TEST_TEMP'

/** Creates an empty directory that is removed when the test run or standalone script exits. */
export function createTempDirectory(): string {
  if (!process.env[TEMP_ROOT_ENV]) process.once('exit', setUpTempRoot())
  return mkdtempSync(join(process.env[TEMP_ROOT_ENV] as string, 't-'))
}

/** Global setup for Vitest and Playwright. Returns the teardown function. */
export default function setUpTempRoot(): () => void {
  // Resolve the real path, because the macOS temp directory is behind a symlink.
  const tempRoot = realpathSync.native(mkdtempSync(join(tmpdir(), 'turnout-')))
  process.env[TEMP_ROOT_ENV] = tempRoot
  process.env.TURNOUT_PROGRAMS = join(tempRoot, 'programs')
  return () => rmSync(tempRoot, { recursive: true, force: true, maxRetries: 5 })
}
