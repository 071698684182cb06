import { spawn, spawnSync } from 'node:child_process'
import { constants } from 'node:os'
import { isatty } from 'node:tty'

/** Installers get no stdin and write to stderr, because the command that triggered them may be part of a pipeline. */
export const INSTALLER_STDIO = ['ignore', 2, 2]

export function logStatus(message) {
  console.error(`turnout: ${message}`)
}

/** Returns the stdout of `command`, or undefined if it is missing or exits with an error. */
export function captureOutput(command, args) {
  const result = spawnSync(command, args, { encoding: 'utf8', maxBuffer: 2 ** 26 })
  return result.status === 0 ? result.stdout : undefined
}

export function isCommandInstalled(command) {
  return spawnSync(command, ['--help'], { stdio: 'ignore' }).error === undefined
}

/** Runs `command` with inherited stdio and forwards termination signals. Resolves to its shell-style exit code. */
export function runWithInheritedStdio(command, args, options = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { stdio: 'inherit', ...options })
    const forwardSignal = (signal) => {
      // A terminal also sends SIGINT to the child, and a second SIGINT would abort its shutdown.
      if (signal !== 'SIGINT' || !(isatty(0) && isatty(2))) child.kill(signal)
    }
    const signals = ['SIGINT', 'SIGTERM', 'SIGHUP']
    for (const signal of signals) process.on(signal, forwardSignal)
    child.on('error', (error) => reject(new Error(`Could not run ${command}: ${error.message}`)))
    child.on('close', (code, signal) => {
      for (const forwardedSignal of signals) process.off(forwardedSignal, forwardSignal)
      resolve(code ?? 128 + constants.signals[signal])
    })
  })
}

/** Like `runWithInheritedStdio`, but throws on a nonzero exit code. The error has `interrupted` set if a signal caused it. */
export async function runCommand(command, args, options) {
  const code = await runWithInheritedStdio(command, args, options)
  if (code === 0) return
  const error = new Error(`"${[command, ...args].join(' ')}" failed with exit code ${code}.`)
  throw Object.assign(error, { interrupted: code > 128 })
}
