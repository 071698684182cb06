import type { Logger } from '../platform/logger.ts'

/**
 * Removes control characters except LF and tab if `stream` is a TTY, so that model or server output cannot inject
 * escape sequences.
 */
function stripControlCharacters(text: string, stream: NodeJS.WriteStream): string {
  return stream.isTTY ? text.replace(/[^\P{Cc}\n\t]/gu, '') : text
}

/** Writes `text` to stdout without appending a newline. */
export function printOutput(text: string): void {
  process.stdout.write(stripControlCharacters(text, process.stdout))
}

export function printJson(value: unknown): void {
  printOutput(`${JSON.stringify(value)}\n`)
}

/** Writes `line` and a newline to stderr. */
export function logStatus(line: string): void {
  process.stderr.write(`${stripControlCharacters(line, process.stderr)}\n`)
}

/** Overwrites the status line on stderr; an empty `line` clears it. No-op if stderr is not a TTY. */
export function updateStatusLine(line: string): void {
  const { stderr } = process
  if (stderr.isTTY) stderr.write(`\r\x1b[K${stripControlCharacters(line, stderr).slice(0, (stderr.columns || 80) - 1)}`)
}

export const terminalLogger: Logger = { info: () => {}, warn: logStatus }
