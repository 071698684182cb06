import { stripVTControlCharacters } from 'node:util'
import type { NextSignals, Severity } from '../../../shared/routing/routing.ts'

/** The failure and test signals extracted from a program's output. */
interface OutputAnalysis {
  severity: Severity
  tests: NextSignals['tests']
  /** Whether the output contains a stack trace or an explicit failure report, not just an error keyword. */
  reportsFailure: boolean
  /** Error lines used for the failure fingerprint. */
  causes: string[]
}

// Only this alternation of literals scans the full output. The other patterns run on lines truncated to
// `MAX_CONTEXT_CHARS` around a match.
const KEYWORD_PATTERN =
  /error|exception|fail|pass|fatal|panic|traceback|memory|refused|not found|no module|no such|not exist|timed out|timeout|deadline|exit|non-zero|denied|fault|invalid context|not apply|\/env: |\bok\b|examples?,|[✓✔✗✘✖]/gi
const MAX_CONTEXT_CHARS = 240
/** Maximum number of keyword lines analyzed from each end of the output. */
const MAX_LINES_PER_END = 200

const CRITICAL_PATTERN = /out of memory|memoryerror|cannot allocate memory/
const CRASH_PATTERN =
  /traceback \(most recent call last\)|^panic: |^thread .{1,200} panicked at|^exception in thread |segmentation fault/
const HARD_FAILURE_PATTERN = new RegExp(
  [
    /connection ?refused|econnrefused/,
    /(?:modulenotfound|import|value|syntax|indentation|filenotfound)error:|assertionerror|no module named /,
    /command not found|: not found$|^\/usr\/bin\/env: |permission denied/,
    /timed out|timeouterror|timeout expired|deadline exceeded/,
    /no such file or directory|file does not exist/,
    // Errors from compilers, package managers and git.
    /^(?:error: )?compilation failed|^error: could not compile|^error\[e\d+\]:|\berror (?:ts|cs)\d+:|:\d+: (?:fatal )?error: /,
    /^fatal: |^npm (?:err!|error) |^build failed|^(?:error: )?patch failed:|^invalid context|: patch does not apply|hunks? failed/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
)
const SOFT_FAILURE_PATTERN =
  /returned non-zero|exit(?:ed with)? (?:code|status)[\s:="']{0,4}-?0{0,3}[1-9]|^make(?:\[\d+\])?: \*\*\* /
/** A failure message printed by a script, which often still exits with code 0. */
const FAILURE_REPORT_PATTERN = /^(?:error(?::| in )|fail(?:ed|ure)?:|(?:failed|crashed) with )/
const EXCEPTION_PATTERN = /^(?:e +|uncaught )?[\w.]{0,100}(?:error|exception)(?: \[\w+\])?(?::|$)/
const FAILED_TEST_PATTERN = /^(?:failed |fail[: ]|--- fail: |not ok |[✗✘✖] )/
const ERROR_KEYWORD_PATTERN = /error|exception|fail|fatal|not found/
/**
 * Lines that mention an error without reporting one: source code, diffs, search matches, warnings and passing tests.
 */
const FALSE_POSITIVE_PATTERN =
  /^(?:[+>] *|- +|\d+[:\t-] *|\S{1,200}:\d+: +)?(?:raise|except|throw|catch|class|def|import|from|with|assert|return)\b|^(?:#|\/\/|[✓✔] |ok \d|passed |xfail )|warning:|\.\.\. ok$| passed +\[ *\d+%\]$/

const TESTS_FAILED_PATTERN =
  /(?<![\w.#-])[1-9]\d{0,6} (?:tests? )?(?:failed|failing|failures?|fail$)\b|^failed \((?:failures|errors)=|^(?:fail(?:\t|$)|--- fail: )|test result: failed|^[#ℹ] fail [1-9]|\b(?:failures|failed): +[1-9]|tests run: .{1,40}errors: [1-9]|(?:^=+ |^|, )[1-9]\d{0,6} (?:errors?|exceptions?),? in \d|passed, [1-9]\d{0,6} (?:errors?|exceptions?)\b/
const TESTS_PASSED_PATTERN =
  /(?<![\w.#-])[1-9]\d{0,6} (?:tests? )?(?:passed|passing|pass$)|^ok(?: \((?:skipped|expected)[^)]*\))?$|^ok\s+\S+\s+(?:\d|\(cached)|^[#ℹ] pass [1-9]|\ball (?:\w+ )?tests (?:have )?pass|\b[1-9]\d{0,6} (?:examples?|tests?), 0 failures|tests run: [1-9]\d{0,6}, failures: 0|\bpassed: +[1-9]|100% tests passed/

interface KeywordLine {
  text: string
  /** Whether a stack frame follows the line. */
  hasStackFrame: boolean
}

function findKeywordLines(output: string): KeywordLine[] {
  const firstRanges: [number, number][] = []
  let lastRanges: [number, number][] = []
  KEYWORD_PATTERN.lastIndex = 0
  for (let match = KEYWORD_PATTERN.exec(output); match; match = KEYWORD_PATTERN.exec(output)) {
    const newlineOffset = output.slice(match.index, match.index + MAX_CONTEXT_CHARS).indexOf('\n')
    const end = match.index + (newlineOffset < 0 ? MAX_CONTEXT_CHARS : newlineOffset)
    ;(firstRanges.length < MAX_LINES_PER_END ? firstRanges : lastRanges).push([match.index, end])
    if (lastRanges.length === 2 * MAX_LINES_PER_END) lastRanges = lastRanges.slice(MAX_LINES_PER_END)
    // Overlap by 20 characters, so a keyword that spans the truncation point still matches.
    KEYWORD_PATTERN.lastIndex = newlineOffset < 0 ? end - 20 : end
  }
  return [...firstRanges, ...lastRanges.slice(-MAX_LINES_PER_END)].map(([start, end]) => {
    const precedingText = output.slice(Math.max(0, start - MAX_CONTEXT_CHARS), start)
    const line = precedingText.slice(precedingText.lastIndexOf('\n') + 1) + output.slice(start, end)
    return {
      text: stripVTControlCharacters(line).trim().toLowerCase(),
      hasStackFrame: /\n(?:\t| {2,8})at /.test(output.slice(end, end + MAX_CONTEXT_CHARS)),
    }
  })
}

export function analyzeOutput(output: string): OutputAnalysis {
  const keywordLines = findKeywordLines(output)
  const lines = keywordLines.filter(({ text }) => !FALSE_POSITIVE_PATTERN.test(text))
  const findMatchingLines = (...patterns: RegExp[]): string[] =>
    lines.map(({ text }) => text).filter((text) => patterns.some((pattern) => pattern.test(text)))
  const hasMatch = (pattern: RegExp): boolean => lines.some(({ text }) => pattern.test(text))

  const crashed =
    hasMatch(CRASH_PATTERN) || lines.some(({ text, hasStackFrame }) => hasStackFrame && EXCEPTION_PATTERN.test(text))
  const failed = keywordLines.some(({ text }) => TESTS_FAILED_PATTERN.test(text))
  // unittest prints a bare "OK", which counts as a pass only with a "Ran N tests" line.
  const passed = keywordLines.some(
    ({ text }) =>
      TESTS_PASSED_PATTERN.test(text) && (!/^ok(?:$| \()/.test(text) || /\bRan [1-9]\d{0,6} tests? in /.test(output)),
  )
  const causes = findMatchingLines(
    CRITICAL_PATTERN,
    HARD_FAILURE_PATTERN,
    EXCEPTION_PATTERN,
    FAILED_TEST_PATTERN,
    FAILURE_REPORT_PATTERN,
  )
  return {
    severity: hasMatch(CRITICAL_PATTERN)
      ? 1
      : crashed || hasMatch(HARD_FAILURE_PATTERN)
        ? 0.7
        : hasMatch(SOFT_FAILURE_PATTERN) || hasMatch(FAILURE_REPORT_PATTERN)
          ? 0.3
          : 0,
    tests: failed ? 'fail' : passed ? 'pass' : 'none',
    reportsFailure: crashed || hasMatch(FAILURE_REPORT_PATTERN),
    causes:
      causes.length > 0
        ? causes
        : findMatchingLines(ERROR_KEYWORD_PATTERN).filter((text) => !SOFT_FAILURE_PATTERN.test(text)),
  }
}
