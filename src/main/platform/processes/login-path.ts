import { delimiter } from 'node:path'
import { withTimeout } from '../../util/timing.ts'

/** A shell profile can block indefinitely. */
const SHELL_TIMEOUT_MS = 5000

/** Merges this process's `PATH` with the login shell's, which a desktop-launched app does not inherit. */
export async function resolveLoginPath(): Promise<string> {
  const { shellEnv } = await import('shell-env')
  const loginShellPath = (await withTimeout(SHELL_TIMEOUT_MS, shellEnv()).catch(() => undefined))?.PATH
  // When launched from a terminal, the inherited `PATH` takes precedence, because it may include an active virtual
  // environment.
  const paths = process.env.TERM ? [process.env.PATH, loginShellPath] : [loginShellPath, process.env.PATH]
  return [...new Set(paths.flatMap((path) => path?.split(delimiter) ?? []))].filter(Boolean).join(delimiter)
}
