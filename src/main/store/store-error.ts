import { statfsSync } from 'node:fs'
import { dirname } from 'node:path'
import type { DatabaseErrorCause } from '../../shared/ipc/recovery.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'

/** Below this much free space, an SQLITE_IOERR or SQLITE_CANTOPEN error is classified as a full disk. */
const MIN_FREE_BYTES = 1024 * 1024

const ERROR_MESSAGES: Record<DatabaseErrorCause, [title: string, advice: string]> = {
  full: ['The disk is full', 'What was already saved is safe. Free some space, then try again.'],
  read_only: [
    "The data folder can't be written to",
    'Nothing has been changed. Check the permissions of the folder and its files, and that its disk is not read-only.',
  ],
  damaged: ['The database is damaged', 'Some or all of your conversations cannot be read from it.'],
  missing: [
    'The database is missing or empty',
    'This folder held one before. If it was moved, or is still being synced, put it back and try again.',
  ],
  newer: ['The database is from a newer Turnout', 'Nothing has been changed. Install the newer version to open it.'],
  upgrade: ["The database couldn't be upgraded", 'It is as it was, and the version that wrote it still opens it.'],
  locked: ['The database is in use', 'Another program is holding it. Close that program or wait, then try again.'],
  other: ["The database can't be used", 'Check that its disk is connected and working, then try again.'],
}

/** A database failure with a classified `kind` and user-facing recovery `advice`. */
export class StoreError extends Error {
  readonly kind: DatabaseErrorCause
  readonly title: string
  readonly advice: string
  readonly detail: string

  constructor(kind: DatabaseErrorCause, path: string, cause: unknown) {
    const [title, advice] = ERROR_MESSAGES[kind]
    super(`${title}. ${advice} (${path}: ${getErrorMessage(cause)})`, { cause })
    this.kind = kind
    this.title = title
    this.advice = advice
    this.detail = getErrorMessage(cause)
  }
}

export function isDiskFull(directory: string): boolean {
  try {
    const { bavail, bsize, blocks } = statfsSync(directory)
    return blocks > 0 && bavail * bsize < MIN_FREE_BYTES
  } catch {
    return false
  }
}

/**
 * Maps a file or disk `error` to a `StoreError`. Returns undefined for other errors, such as invalid SQL or
 * SQLITE_BUSY.
 */
export function classifyStoreError(error: unknown, path: string): StoreError | undefined {
  if (error instanceof StoreError) return error
  const code = String((error as { code?: unknown } | null)?.code)
  const createError = (kind: DatabaseErrorCause): StoreError => new StoreError(kind, path, error)
  if (/^(SQLITE_FULL|ENOSPC|EDQUOT)/.test(code)) return createError('full')
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return createError('damaged')
  if (code === 'SQLITE_READONLY_DBMOVED') return createError('missing')
  if (/^(SQLITE_READONLY|EROFS|EACCES|EPERM)/.test(code)) return createError('read_only')
  if (/^SQLITE_(IOERR|CANTOPEN)/.test(code)) return createError(isDiskFull(dirname(path)) ? 'full' : 'other')
  return undefined
}

/** Converts any `error` thrown while opening the database to a `StoreError`. */
export function toOpenError(error: unknown, path: string): StoreError {
  return classifyStoreError(error, path) ?? new StoreError(isBusyError(error) ? 'locked' : 'other', path, error)
}

export function isBusyError(error: unknown): boolean {
  return (error as { code?: string }).code === 'SQLITE_BUSY'
}
