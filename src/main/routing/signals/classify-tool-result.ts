import type { NextSignals, Severity } from '../../../shared/routing/routing.ts'
import type { CommandAnalysis } from './command-analysis.ts'
import { computeActionHash, computeFailureFingerprint } from './hashes.ts'
import { analyzeOutput } from './output-analysis.ts'
import { unwrapCommandOutput } from './output-envelope.ts'
import { analyzeToolCall, type ToolCallAnalysis } from './tool-call-analysis.ts'
import type { ResultSignal, ToolEvent } from './types.ts'

interface ResultOutcome {
  severity: Severity
  tests: NextSignals['tests']
  /** Error lines used for the failure fingerprint. Empty if the output has none. */
  causes: string[]
}

const SUCCESS_OUTCOME: ResultOutcome = { severity: 0, tests: 'none', causes: [] }
/** Number of characters at each end of a result that are searched for the tool's own messages. */
const EDGE_CHARS = 500
/** Messages that third-party agents return when the user aborts or rejects a call. */
const REJECTION_PATTERN =
  /^(?:error: |<tool_use_error>|\[)?(?:the user (?:doesn't want to|denied|rejected)|user (?:denied|rejected|cancel)|request interrupted by user|(?:exec command |patch )?rejected by user|(?:command|operation) (?:was )?aborted|aborted by user|permission to use )/i
/** Error messages of non-executing tools, used when the result has no error flag. */
const TOOL_ERROR_PATTERN =
  /^(?:error:|error (?:executing|reading|writing|editing|calling)|<tool_use_error>|\{\s{0,9}"error": ?["{]|apply_patch verification failed|invalid (?:context|patch)|failed to (?:apply|find|read|write|edit)|(?:could not find the exact text|string to replace not found|no replacement was performed|file does not exist|your proposed edit has introduced))/i
/** Non-fatal diagnostics, such as grep notices and warnings. */
const NOTICE_PATTERN = /^\w{0,2}grep: .*(?:binary file matches|is a directory)|warning:/i
const SHELL_NAMES = ['bash', 'sh', 'zsh', 'fatal']

function raiseSeverity(severity: Severity, minSeverity: Severity): Severity {
  return Math.max(severity, minSeverity) as Severity
}

function getToolOutcome(event: ToolEvent, call: ToolCallAnalysis, isFlaggedError: boolean): ResultOutcome {
  const head = event.content.slice(0, EDGE_CHARS).trimStart()
  // File content can also start with "Error:", so a read counts as failed only if the result is short and mentions a
  // path or parameter.
  const mayBeContent =
    call.class === 'read' && (event.content.length > EDGE_CHARS || !/path|file|enoent|parameter|range/i.test(head))
  const hasErrorText =
    event.declared === undefined && event.isError === undefined && !mayBeContent && TOOL_ERROR_PATTERN.test(head)
  if (!isFlaggedError && !hasErrorText) return SUCCESS_OUTCOME
  // Use only the first clause, because an edit error continues with the text that was not found.
  const errorLine = head.replace(/^error:\s*/i, '').split(/[\n`]/)[0] ?? ''
  const severity = call.class === 'other' ? raiseSeverity(analyzeOutput(errorLine).severity, 0.7) : 0.7
  return { severity, tests: 'none', causes: errorLine === '' ? [] : [errorLine] }
}

/**
 * Returns the lines at either end of `text` that are prefixed with the name of a shell or of one of `command.programs`.
 */
function findErrorLines(text: string, command: CommandAnalysis): string[] {
  const programNames = new Set([...command.programs, ...SHELL_NAMES])
  const lines = [
    ...text.slice(0, EDGE_CHARS).trim().split('\n').slice(0, 4),
    ...text.slice(-EDGE_CHARS).trim().split('\n').slice(-4),
  ]
  return lines.filter(
    (line) => !NOTICE_PATTERN.test(line) && programNames.has(/^(?:\/\S*\/)?([\w.-]+): /.exec(line)?.[1] ?? ''),
  )
}

function getCommandOutcome(event: ToolEvent, command: CommandAnalysis, isFlaggedError: boolean): ResultOutcome {
  const output = unwrapCommandOutput(event.content)
  const exitCode = event.declared?.exitCode ?? output.exitCode
  const minSeverity: Severity = isFlaggedError ? 0.7 : exitCode ? 0.3 : 0
  if (output.timedOut && (isFlaggedError || command.executesProgram || event.content.includes('</command>')))
    return { severity: 0.7, tests: 'none', causes: ['timed out'] }
  // xargs exits with 123 when grep exits with 1.
  const isNegativeResult =
    command.isPredicate && (exitCode === 1 || exitCode === 123 || (exitCode === null && output.text.trim() === ''))

  if (!command.executesProgram) {
    if (!isFlaggedError && (exitCode === 0 || (exitCode === null && event.isError === false))) return SUCCESS_OUTCOME
    const causes = findErrorLines(output.text, command)
    if (causes.length === 0 && isNegativeResult) return SUCCESS_OUTCOME
    const analysis = analyzeOutput(command.class === 'read' || minSeverity === 0 ? causes.join('\n') : output.text)
    return {
      severity: raiseSeverity(analysis.severity, minSeverity),
      tests: 'none',
      causes: causes.length > 0 ? causes : analysis.causes,
    }
  }

  const analysis = analyzeOutput(output.text)
  let severity = analysis.severity
  if (exitCode === 0 && command.isExitCodeReliable && analysis.tests !== 'fail') {
    // The exit code is a reliable 0, so any printed error was handled.
    severity = analysis.reportsFailure && analysis.tests === 'none' ? 0.3 : 0
  } else if (isNegativeResult) {
    if (severity === 0.3 && !analysis.reportsFailure) severity = 0
  } else severity = raiseSeverity(severity, minSeverity)
  if (analysis.tests === 'fail' && (command.runsTests || severity > 0)) severity = raiseSeverity(severity, 0.7)
  const hasFailedTests = analysis.tests === 'fail' || (command.runsTests && severity > 0)
  return {
    severity,
    tests: hasFailedTests ? 'fail' : severity === 0 ? analysis.tests : 'none',
    causes: analysis.causes,
  }
}

/** Reduces `event` to a `ResultSignal`. Pure, and linear in the size of the call and its result. */
export function classifyToolResult(event: ToolEvent): ResultSignal {
  const call = analyzeToolCall(event)
  const declaredOutcome = event.declared?.outcome
  const isRejected = declaredOutcome
    ? declaredOutcome !== 'ok' && declaredOutcome !== 'error'
    : REJECTION_PATTERN.test(event.content.slice(0, EDGE_CHARS))
  const isFlaggedError = declaredOutcome ? declaredOutcome === 'error' : event.isError === true
  let outcome = SUCCESS_OUTCOME
  if (!isRejected)
    outcome = call.command
      ? getCommandOutcome(event, call.command, isFlaggedError)
      : getToolOutcome(event, call, isFlaggedError)

  const { severity, tests, causes } = outcome
  const action = computeActionHash(event.name, call.identity, event.content)
  // If a command line both writes a file and executes a program, attribute a failure to the program.
  const succeeded = !isRejected && (severity === 0 || call.command?.executesProgram === true)
  const failed = severity > 0 || tests === 'fail'
  // Without error lines, use the action hash as the fingerprint. A nonzero exit code alone (severity 0.3) gets none.
  const fingerprint = causes.length > 0 ? computeFailureFingerprint(causes) : severity === 0.3 ? null : action
  return {
    class: call.class,
    severity,
    tests,
    changed: succeeded && (call.class === 'write' || call.class === 'edit'),
    fingerprint: failed ? fingerprint : null,
    action,
  }
}
