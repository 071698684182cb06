/** Option schemas and threshold arithmetic that several route types share. */
import { z } from 'zod'

export const ratioSchema = z.number().min(0).max(1)
export const countSchema = z.int().min(0)
export const positiveIntSchema = z.int().min(1)
export const booleanSchema = z.boolean({ error: 'write true or false' })

export function describeOption<Schema extends z.ZodType>(title: string, description: string, schema: Schema): Schema {
  return schema.meta({ title, description })
}

export function createJudgeOptions(defaultTimeoutSeconds: number): {
  judge: z.ZodDefault<z.ZodString>
  judge_timeout: z.ZodDefault<z.ZodNumber>
} {
  return {
    judge: describeOption(
      'Judge',
      'Who is asked: efficient, capable, or a model as endpoint/model.',
      z
        .string()
        .regex(/^(?:efficient|capable|[^/\s]+\/\S.*)$/, 'write efficient, capable or endpoint/model')
        .default('capable'),
    ),
    judge_timeout: describeOption(
      'Judge deadline',
      'Seconds to wait for a verdict before going on without one.',
      z.number().positive().max(600).default(defaultTimeoutSeconds),
    ),
  }
}

export const handoffNotesOption = describeOption(
  'Hand-off notes',
  'Tell a model that takes over mid-run why it does.',
  booleanSchema.default(true),
)

export function addOptionIssue(context: z.RefinementCtx, key: string, message: string): void {
  context.addIssue({ code: 'custom', path: [key], message })
}

/** Interpolates `value` toward `max` as `bias` approaches 1, and toward 0 as `bias` approaches -1. */
export function shiftThreshold(value: number, bias: number, max = 1): number {
  return Math.round((value + bias * (bias > 0 ? max - value : value)) * 1e4) / 1e4
}
