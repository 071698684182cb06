import type { FindingKind } from '../../../shared/privacy/findings.ts'

export interface Detector {
  kind: FindingKind
  /** Must have the `g` flag and only bounded quantifiers, so that matching is linear in the text length. */
  pattern: RegExp
  /** Returns the sensitive value in `match`, or null for a false positive. Defaults to the full match. */
  extractValue?(match: RegExpExecArray): string | null
}
