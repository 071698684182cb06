import { z } from 'zod'

export const SIDE_QUESTION_CAPABILITY = 'llm.side_question'

const hookFileSchema = z.strictObject({
  enabled: z.boolean().default(true),
  /** For a workspace hook file, the hash of the sources that the user trusted. */
  trusted: z.string().optional(),
  capabilities: z.array(z.literal(SIDE_QUESTION_CAPABILITY)).default([]),
})
export type HookFileSettings = z.infer<typeof hookFileSchema>

export const hookSettingsShape = {
  /** Timeout in seconds for one hook call, excluding time spent in `original`. */
  timeout: z.number().positive().max(3600).default(30),
  /** Keyed by file name for global hooks and by absolute path for workspace hooks. */
  files: z.preprocess(
    (files) => files ?? {},
    z.record(
      z.string(),
      z.preprocess((file) => file ?? {}, hookFileSchema),
    ),
  ),
}

/**
 * `stale` means that an earlier version is running. `blocking` means that no version is loaded, so all tool calls are
 * blocked.
 */
export type HookStatus = 'loading' | 'active' | 'off' | 'untrusted' | 'stale' | 'blocking'

export interface HookTiming {
  /** `runHook`, `toolHook` or an event name. */
  kind: string
  callCount: number
  failureCount: number
  totalMs: number
  maxMs: number
}

export interface HookFileState {
  /** The file's key in `hooks.files`. */
  id: string
  name: string
  status: HookStatus
  /** True for a workspace hook file whose current content is not trusted. */
  needsTrust: boolean
  /** The reason that the current content is not loaded, or null. */
  errorMessage: string | null
  lastFailure: string | null
  timings: HookTiming[]
  /** The tail of the hook's stdout and stderr. */
  output: string
}

export interface HookDirectoryState {
  path: string
  /** Null for the global hooks in the data directory. */
  workspace: string | null
  errorMessage: string | null
  files: HookFileState[]
}

/** A snapshot of a hook file and its relative imports. */
export interface HookSources {
  hash: string
  /** The first element is the hook file itself. */
  files: { path: string; text: string }[]
}

export interface HookExample {
  name: string
  description: string
}
