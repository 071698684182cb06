import type { IpcBridge } from '../../shared/ipc/index.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { showToast } from './toasts.ts'

/**
 * Sends an IPC request. Rejects with a user-facing error message: display it inline, or wrap the call in
 * `withErrorToast`.
 */
export const callMain: IpcBridge['call'] = window.turnout.call

export function showErrorToast(error: unknown): void {
  showToast(getErrorMessage(error), { isError: true })
}

/** Resolves to the value of `promise`. If `promise` rejects, shows an error toast and resolves to undefined. */
export async function withErrorToast<Value>(promise: Promise<Value>): Promise<Value | undefined> {
  try {
    return await promise
  } catch (error) {
    showErrorToast(error)
    return undefined
  }
}
