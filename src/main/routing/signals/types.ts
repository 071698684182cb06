import type { Dimensions, NextSignals, Severity } from '../../../shared/routing.ts'
import type { ToolResult } from '../../../shared/tools.ts'

/** A tool call with its result, from our agent or anyone's. */
export interface ToolEvent {
  name: string
  /** JSON text as the model wrote it. */
  arguments: string
  content: string
  /** The client flagged the result as an error. */
  isError?: boolean
  /** What our own tools say of themselves, which beats any guess from the text. */
  declared?: Pick<ToolResult, 'class' | 'outcome' | 'exitCode'>
}

/** All that routing keeps of one result. It holds no text. */
export interface ResultSignal {
  class: 'read' | 'write' | 'edit' | 'plan' | 'other'
  severity: Severity
  tests: NextSignals['tests']
  /** Whether it is a write or an edit that worked. */
  changed: boolean
  /** A hash that is the same for the same failure; null when it is none. */
  fingerprint: string | null
  /** A hash that is the same for the same call with the same result. */
  action: string
}

/** A sign that a run is not getting anywhere, and so worth a judge's time. */
export type Trouble = 'repeated_failure' | 'repeated_action' | 'failing_streak' | 'critical'

/** What a turn's latest steps show. */
export interface Signals extends Dimensions {
  /** From -1 to 1, higher where the capable tier is needed. */
  score: number
  repeatedFailure: boolean
  testsPassed: boolean
  /** Set only when the newest step adds to it. */
  trouble: Trouble | null
}
