import { z } from 'zod'

const nameSchema = z.string().min(1).max(500)

/** Label filter shared by the Analytics page and exports. */
export const labelFilterSchema = z.strictObject({
  /** Unix time in milliseconds. `from` is inclusive and `to` is exclusive. */
  from: z.int().optional(),
  to: z.int().optional(),
  role: nameSchema.optional(),
  route: nameSchema.optional(),
  /** The `endpoint/model` that served the call. */
  model: nameSchema.optional(),
  origin: z.enum(['chat', 'gateway']).optional(),
})
export type LabelFilter = z.infer<typeof labelFilterSchema>
