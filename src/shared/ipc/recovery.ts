import { z } from 'zod'
import { defineRequest } from './define-request.ts'

export type DatabaseErrorCause = 'full' | 'read_only' | 'damaged' | 'missing' | 'newer' | 'upgrade' | 'locked' | 'other'

/** The causes that replacing the database file resolves. */
export const REPLACEABLE_ERROR_CAUSES: readonly DatabaseErrorCause[] = ['damaged', 'missing', 'newer', 'upgrade']

export interface RecoveryState {
  cause: DatabaseErrorCause
  title: string
  advice: string
  /** The original SQLite or operating system error message. */
  detail: string
  database: string
  /** Whether the app is still running behind the recovery screen. */
  running: boolean
  /** Timestamp of the pre-upgrade database copy. Null if there is no copy that this version can read. */
  copiedAt: number | null
}

export const recoveryRequests = {
  'recovery.getState': defineRequest(z.undefined()).withResponse<RecoveryState | null>(),
  'recovery.retry': defineRequest(z.undefined()).withResponse<void>(),
  'recovery.reveal': defineRequest(z.undefined()).withResponse<void>(),
  'recovery.replaceDatabase': defineRequest(
    z.strictObject({ source: z.enum(['copy', 'backup', 'empty']) }),
  ).withResponse<void>(),
}

export interface RecoveryPushEvents {
  recovery: RecoveryState | null
}
