const [UNLOCKED, LOCKED, CLOSED] = [0, 1, 2]
const NATIVE_CALL_TIMEOUT_MS = 2000

/**
 * Lock in memory shared with the worker. Terminating a thread inside ONNX Runtime aborts the process, and
 * `process.exit` terminates every thread, so the lock is closed on the `exit` event.
 */
export type NativeCallLock = Int32Array<SharedArrayBuffer>

export function createNativeCallLock(): NativeCallLock {
  return new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT))
}

/** Runs `operation` in the worker while holding `lock`. The promise never settles if `lock` is closed. */
export async function withNativeCallLock<Value>(lock: NativeCallLock, operation: () => Promise<Value>): Promise<Value> {
  if (Atomics.compareExchange(lock, 0, UNLOCKED, LOCKED) !== UNLOCKED) return new Promise(() => {})
  try {
    return await operation()
  } finally {
    Atomics.compareExchange(lock, 0, LOCKED, UNLOCKED)
    Atomics.notify(lock, 0)
  }
}

/**
 * Blocks until the current native call returns or `NATIVE_CALL_TIMEOUT_MS` elapses. Once closed, `lock` prevents
 * further native calls.
 */
export function closeNativeCallLock(lock: NativeCallLock): void {
  while (Atomics.compareExchange(lock, 0, UNLOCKED, CLOSED) === LOCKED) {
    if (Atomics.wait(lock, 0, LOCKED, NATIVE_CALL_TIMEOUT_MS) === 'timed-out') return
  }
}
