import { mkdirSync } from 'node:fs'
import type { DataPaths } from '../platform/data-paths.ts'
import { toOpenError } from './store-error.ts'

/** Creates the data directory with mode 0700, because it contains private conversations. */
export function createDataDirectory({ directory, database }: DataPaths): void {
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 })
  } catch (error) {
    throw toOpenError(error, database)
  }
}
