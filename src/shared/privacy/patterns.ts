import { RE2JS } from 're2js'
import { z } from 'zod'
import { getErrorMessage } from '../util/errors.ts'

/** RE2 matches in linear time, so a user pattern can't cause catastrophic backtracking. */
export function compilePattern(source: string): RE2JS {
  return RE2JS.compile(source, RE2JS.CASE_INSENSITIVE | RE2JS.MULTILINE)
}

export function validatePatternSyntax(source: string): string | null {
  try {
    RE2JS.compile(source)
    return null
  } catch (error) {
    return `${getErrorMessage(error)} (RE2 syntax: no look-around or back-references)`
  }
}

export function validatePattern(source: string): string | null {
  if (source.length > 1000) return `a pattern may have up to 1,000 characters, but this one has ${source.length}`
  if (/^\/.+\/[gimsu]*$/.test(source)) return 'omit the slashes around a pattern, or escape the first as \\/'
  return (
    validatePatternSyntax(source) ??
    (compilePattern(source).test('') ? 'a pattern must not match the empty string' : null)
  )
}

export const patternSchema = z.string().superRefine((source, context) => {
  const message = validatePattern(source)
  if (message) context.addIssue({ code: 'custom', message })
})
