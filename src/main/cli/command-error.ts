import { REPLACEABLE_ERROR_CAUSES } from '../../shared/ipc/recovery.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { StoreError } from '../store/store-error.ts'

/** Formats `error` for stderr, with a recovery hint if it is a `StoreError` that replacing the database resolves. */
export function formatCommandError(error: unknown): string {
  const isRecoverable = error instanceof StoreError && REPLACEABLE_ERROR_CAUSES.includes(error.kind)
  return (
    getErrorMessage(error) + (isRecoverable ? '\nRun "turnout" to restore a backup or create an empty database.' : '')
  )
}
