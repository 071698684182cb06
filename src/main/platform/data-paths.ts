import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import envPaths from 'env-paths'

export interface DataPaths {
  directory: string
  settings: string
  database: string
  hooks: string
}

/** Expands a leading `~` in `path` to the user's home directory. */
export function expandTilde(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, homedir)
}

/** Resolves paths under the data directory: `TURNOUT_HOME` if set, otherwise the platform default. */
export function resolveDataPaths(env: NodeJS.ProcessEnv = process.env): DataPaths {
  // A `~` is not expanded by the shell if it was quoted or the variable was set outside a shell.
  const configuredPath = expandTilde(env.TURNOUT_HOME ?? '')
  const directory = resolve(configuredPath || envPaths('Turnout', { suffix: '' }).data)
  return {
    directory,
    settings: join(directory, 'settings.yaml'),
    database: join(directory, 'turnout.db'),
    hooks: join(directory, 'hooks'),
  }
}
