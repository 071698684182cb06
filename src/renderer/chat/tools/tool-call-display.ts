import * as z from 'zod/mini'
import type { ToolMessage } from '../../../shared/chat/conversation.ts'
import type { Tone } from '../../ui/tone.ts'

type ToolArguments = Record<string, unknown>

const PRIMARY_ARGUMENT_NAMES = ['command', 'pattern', 'path']
/** Exceeds the width of a row, but avoids the slow layout of an entire file on one line. */
const MAX_ARGUMENT_PREVIEW_LENGTH = 300

const argumentsSchema = z.record(z.string(), z.unknown())
const clarifyArgumentsSchema = z.object({ questions: z.array(z.object({ question: z.string() })) })
const clarifyResultSchema = z.object({
  outcome: z.string(),
  responses: z.array(
    z.object({
      question: z.string(),
      status: z.string(),
      user_response: z.nullish(z.union([z.string(), z.array(z.string())])),
    }),
  ),
})
export type ClarifyAnswers = z.infer<typeof clarifyResultSchema>

function tryParseJson<Value>(schema: z.ZodMiniType<Value>, json: string): Value | null {
  try {
    return schema.parse(JSON.parse(json))
  } catch {
    return null
  }
}

/**
 * Returns the executed arguments, falling back to those in the model's call. Null if the latter are not a JSON object.
 */
export function getToolArguments(tool: ToolMessage): ToolArguments | null {
  return tool.args ?? tryParseJson(argumentsSchema, tool.call.arguments)
}

/** Parses the result of a `clarify` call. Null for any other result, such as an error or a hook-supplied result. */
export function parseClarifyAnswers(tool: ToolMessage): ClarifyAnswers | null {
  return tool.call.name === 'clarify' ? tryParseJson(clarifyResultSchema, tool.text) : null
}

/** Returns the call's primary string argument, truncated to `MAX_ARGUMENT_PREVIEW_LENGTH`. */
export function getArgumentPreview(tool: ToolMessage): string {
  const args = getToolArguments(tool)
  const questions = clarifyArgumentsSchema.safeParse(args).data?.questions.map(({ question }) => question)
  const candidates = args
    ? [questions?.join(' '), ...PRIMARY_ARGUMENT_NAMES.map((name) => args[name]), ...Object.values(args)]
    : [tool.call.arguments]
  return candidates.find((value) => typeof value === 'string')?.slice(0, MAX_ARGUMENT_PREVIEW_LENGTH) ?? ''
}

export interface ToolStatusBadge {
  text: string
  tone: Tone
}

const CLARIFY_OUTCOME_LABELS: Record<string, string> = {
  cancelled: 'Cancelled',
  timed_out: 'Timed out',
  undelivered: 'Not delivered',
}

/** Returns the badge for an exceptional call state, or null for a running or successful call. */
export function getToolStatusBadge(tool: ToolMessage, hasPendingPrompt: boolean): ToolStatusBadge | null {
  const { status, result } = tool
  if (status === 'interrupted') return { text: 'Interrupted', tone: 'neutral' }
  if (!result) return hasPendingPrompt ? { text: 'Waiting for you', tone: 'accent' } : null
  const hookName = result.hook?.split(/[\\/]/).at(-1)
  if (result.outcome === 'blocked') return { text: `Blocked by ${hookName ?? 'a hook'}`, tone: 'warning' }
  if (result.outcome === 'denied') return { text: 'Denied', tone: 'warning' }
  if (result.outcome === 'stopped') return { text: 'Stopped', tone: 'neutral' }
  const outcomeLabel = CLARIFY_OUTCOME_LABELS[parseClarifyAnswers(tool)?.outcome ?? '']
  if (outcomeLabel) return { text: outcomeLabel, tone: 'neutral' }
  if (result.exitCode) return { text: `Exit ${result.exitCode}`, tone: 'danger' }
  if (result.outcome === 'error') return { text: 'Error', tone: 'danger' }
  return hookName ? { text: `Answered by ${hookName}`, tone: 'neutral' } : null
}
