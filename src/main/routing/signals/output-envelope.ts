import { parseJsonFields } from './tool-call-analysis.ts'

/** A command result separated from the agent harness's wrapper. */
export interface UnwrappedOutput {
  text: string
  exitCode: number | null
  /** Whether the harness reported a timeout. */
  timedOut: boolean
}

/** Harnesses report the exit status before or after the output, so a status elsewhere is program output. */
const EDGE_CHARS = 400
const EXIT_STATUS_PATTERN =
  /^(?:<returncode>|\[?(?:error: )?(?:(?:the )?(?:command|process) (?:exited|finished|completed|failed) with )?(?:exit[ _]?)?(?:(?<=exit[ _]?|with )(?:code|status))[ :=]{1,3})(-?\d{1,10})\b.{0,40}$/im
const TIMEOUT_PATTERN =
  /^\[?(?:(?:error: )?(?:the )?command )?timed out after \d|<\/command> timed out|^\[the command has no new output after/im

function unwrapJsonOutput(content: string): UnwrappedOutput | null {
  if (!content.startsWith('{')) return null
  const fields = parseJsonFields(content)
  const exitCode = [Object(fields.metadata), fields]
    .flatMap((source) => [source.exit_code, source.exitCode, source.returncode, source.return_code])
    .find(Number.isInteger)
  const streams = [fields.output, fields.stdout, fields.stderr].filter((stream) => typeof stream === 'string')
  if (exitCode === undefined && streams.length === 0) return null
  return { text: streams.length > 0 ? streams.join('\n') : content, exitCode: exitCode ?? null, timedOut: false }
}

export function unwrapCommandOutput(content: string): UnwrappedOutput {
  const json = unwrapJsonOutput(content)
  if (json) return json
  const head = content.slice(0, EDGE_CHARS).split('\n').slice(0, 4)
  const tail = content.slice(-EDGE_CHARS).trimEnd().split('\n').slice(-4).reverse()
  // Check the outermost lines first, because the harness writes them and adjacent lines may be program output.
  const edgeLines = [head[0] ?? '', ...tail, ...head]
  const statusMatch = edgeLines.map((line) => EXIT_STATUS_PATTERN.exec(line.trim())).find(Boolean)
  const exitCode = statusMatch ? Number(statusMatch[1]) : null
  const text = content.replace(/^<returncode>-?\d{1,10}<\/returncode>\s{0,4}(?:<output>)?/, '')
  return {
    text,
    // Exit code -1 means that the command is still running.
    exitCode: exitCode === -1 ? null : exitCode,
    timedOut:
      (exitCode === null || exitCode === -1 || exitCode === 124) &&
      (edgeLines.some((line) => TIMEOUT_PATTERN.test(line)) || /<\/command> timed out/.test(content)),
  }
}
