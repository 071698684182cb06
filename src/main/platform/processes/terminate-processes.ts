import { setTimeout as sleep } from 'node:timers/promises'
import { isProcessAlive } from './process-alive.ts'

/** Sends SIGTERM, then SIGKILL after at most `gracePeriodMs`. A negative PID denotes a process group. */
export async function terminateProcesses(pids: number[], gracePeriodMs: number): Promise<void> {
  const sendSignal = (signal: NodeJS.Signals): void => {
    for (const pid of pids) {
      try {
        process.kill(pid, signal)
      } catch {
        // The process has already exited.
      }
    }
  }
  sendSignal('SIGTERM')
  const deadline = Date.now() + gracePeriodMs
  while (pids.some(isProcessAlive) && Date.now() < deadline) await sleep(25)
  sendSignal('SIGKILL')
}
