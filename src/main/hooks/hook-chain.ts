import { z } from 'zod'
import type { ToolResult } from '../../shared/chat/tools.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { RunConfig, RunOutput, ToolArgs } from './api.ts'
import type { HookRegistration } from './hook-file.ts'

export interface HookChain {
  /** Ordered from outermost to innermost. */
  registrations: HookRegistration[]
  context: object
  signal: AbortSignal
  /** Calls an observer registration. Its errors are reported and not rethrown. */
  notifyObserver(registration: HookRegistration, input?: unknown): Promise<void>
}

const createResultSchema = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> =>
  z.preprocess(
    (value) => (typeof value === 'string' ? { content: value } : value),
    z.object(shape, {
      error: ({ input }) =>
        `expected a string or an object with "content", received ${input === null ? 'null' : typeof input}`,
    }),
  )

const configSchema = z.strictObject({
  system_prompt: z.string(),
  preamble_messages: z.array(z.object({ role: z.enum(['System', 'User']), content: z.string() })).default([]),
  model_settings_overrides: z
    .strictObject({ temperature: z.number().min(0).optional(), top_p: z.number().min(0).max(1).optional() })
    .default({}),
})
const runResultSchema = createResultSchema({
  content: z.string(),
  reason: z.enum(['Completed', 'Stopped', 'Failed']).optional(),
  usage: z.object({ prompt_tokens: z.int().min(0), completion_tokens: z.int().min(0) }).optional(),
})
const argsSchema = z.record(z.string(), z.json().optional())
const toolResultSchema = createResultSchema({
  content: z.string(),
  outcome: z.enum(['ok', 'error', 'denied', 'blocked', 'stopped']).optional(),
  images: z.array(z.object({ mediaType: z.string(), base64: z.string() })).optional(),
  diff: z.string().optional(),
  issues: z.array(z.object({ path: z.string(), message: z.string() })).optional(),
})

export const ZERO_USAGE = { prompt_tokens: 0, completion_tokens: 0 }

function validateValue<Value>(schema: z.ZodType<Value>, value: unknown, label: string): Value {
  const { data, error } = schema.safeParse(value)
  if (!error) return data
  const issueMessages = error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  )
  throw new Error(`${label} is invalid: ${issueMessages.join('; ')}`)
}

function omitUndefined<Fields extends object>(
  fields: Fields,
): { [Key in keyof Fields]?: Exclude<Fields[Key], undefined> } {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as never
}

type GuardOutcome<HookResult, Output> = { innerOutput: Output | undefined } & (
  | { result: HookResult }
  | { errorMessage: string }
)

/**
 * Calls a wrapping hook with `next` as its `original`. If the hook calls `next`, this settles only after `next`
 * settles.
 */
async function invokeGuard<Input, HookResult, Output>(
  registration: HookRegistration,
  { context, signal }: HookChain,
  input: unknown,
  schemas: { input: z.ZodType<Input>; parseResult(raw: unknown): HookResult },
  next: (input: Input) => Promise<Output>,
): Promise<GuardOutcome<HookResult, Output>> {
  let innerPromise: Promise<Output> | undefined
  let thrown: { error: unknown } | undefined
  const isPropagatedError = (error: unknown): boolean =>
    thrown !== undefined && getErrorMessage(error) === getErrorMessage(thrown.error).trim()
  const invokeOriginal = async (modifiedInput: unknown): Promise<Output> => {
    innerPromise ??= next(validateValue(schemas.input, modifiedInput, 'the argument of original()')).catch((error) => {
      thrown = { error }
      throw error
    })
    return innerPromise
  }
  const guardOutcome = await registration.file
    .callHook(registration, context, {
      input,
      signal,
      onCallback: invokeOriginal,
      parseResult: schemas.parseResult,
      isPropagatedError,
    })
    .then(
      (result) => ({ result }),
      (error: unknown) => ({ error }),
    )
  const innerOutput = await innerPromise?.catch(() => undefined)
  if ('result' in guardOutcome) return { innerOutput, result: guardOutcome.result }
  if (isPropagatedError(guardOutcome.error)) throw thrown?.error
  return { innerOutput, errorMessage: getErrorMessage(guardOutcome.error) }
}

export function executeRunChain(
  chain: HookChain,
  initialInput: RunConfig,
  operation: (config: RunConfig) => Promise<RunOutput>,
): Promise<RunOutput> {
  async function invokeAtDepth(depth: number, config: RunConfig): Promise<RunOutput> {
    const registration = chain.registrations[depth]
    if (!registration) return operation(config)
    if (registration.kind === 'on_run_start') {
      await chain.notifyObserver(registration)
      return invokeAtDepth(depth + 1, config)
    }
    if (registration.kind === 'on_run_end') {
      let output: RunOutput | undefined
      try {
        output = await invokeAtDepth(depth + 1, config)
        return output
      } finally {
        await chain.notifyObserver(registration, output?.reason ?? 'Failed')
      }
    }
    const schemas = {
      input: configSchema,
      parseResult: (raw: unknown) => validateValue(runResultSchema, raw, 'the return value'),
    }
    const guardOutcome = await invokeGuard(registration, chain, config, schemas, (modifiedInput) => {
      const overrides = { ...config.model_settings_overrides, ...omitUndefined(modifiedInput.model_settings_overrides) }
      return invokeAtDepth(depth + 1, { ...modifiedInput, model_settings_overrides: overrides })
    })
    if ('result' in guardOutcome)
      return {
        content: '',
        reason: 'Completed',
        usage: ZERO_USAGE,
        ...guardOutcome.innerOutput,
        ...omitUndefined(guardOutcome.result),
      }
    if (chain.signal.aborted)
      return { content: '', reason: 'Stopped', usage: guardOutcome.innerOutput?.usage ?? ZERO_USAGE }
    throw new Error(`The hook ${registration.file.name} failed: ${guardOutcome.errorMessage}`)
  }
  return invokeAtDepth(0, initialInput)
}

export function executeToolChain(
  chain: HookChain,
  initialInput: ToolArgs,
  operation: (args: ToolArgs) => Promise<ToolResult>,
): Promise<ToolResult> {
  let hasToolRun = false
  async function invokeAtDepth(depth: number, args: ToolArgs): Promise<ToolResult> {
    const registration = chain.registrations[depth]
    if (!registration) {
      const result = await operation(args)
      hasToolRun = result.outcome !== 'denied' && !result.issues
      return result
    }
    const hook = registration.file.name
    const schemas = {
      input: argsSchema,
      parseResult: (raw: unknown) => ({
        ...validateValue(toolResultSchema, raw, 'the return value'),
        isStructured: typeof raw !== 'string',
      }),
    }
    const guardOutcome = await invokeGuard(registration, chain, args, schemas, (modifiedInput) =>
      invokeAtDepth(depth + 1, omitUndefined(modifiedInput)),
    )
    if ('errorMessage' in guardOutcome) {
      // The error message may contain the result that the hook should have redacted, so it is shown only on the Hooks
      // page.
      const content = hasToolRun
        ? `The tool did run, but the hook ${hook} then failed, so its result is withheld. The Hooks page says why.`
        : `The tool did not run, because the hook ${hook} failed: ${guardOutcome.errorMessage}`
      return {
        content,
        class: guardOutcome.innerOutput?.class ?? 'other',
        outcome: chain.signal.aborted ? 'stopped' : 'blocked',
        hook,
      }
    }
    const { content, outcome, isStructured, ...resultFields } = guardOutcome.result
    if (!guardOutcome.innerOutput)
      return { content, ...omitUndefined(resultFields), class: 'other', outcome: outcome ?? 'blocked', hook }
    if (!isStructured) return { ...guardOutcome.innerOutput, content }
    const { images: _images, diff: _diff, issues: _issues, ...metadata } = guardOutcome.innerOutput
    const isBlockedByHook = outcome === 'blocked' && metadata.outcome !== 'blocked'
    return { ...metadata, content, ...omitUndefined({ ...resultFields, outcome }), ...(isBlockedByHook && { hook }) }
  }
  return invokeAtDepth(0, initialInput)
}
