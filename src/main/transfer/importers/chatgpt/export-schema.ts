/**
 * Schemas for the imported fields of a ChatGPT export. The format is undocumented, so an invalid optional field is
 * parsed as null.
 */
import { z } from 'zod'

const createLenientSchema = <Schema extends z.ZodType>(
  schema: Schema,
): z.ZodCatch<z.ZodOptional<z.ZodNullable<Schema>>> => schema.nullish().catch(null)
const optionalString = createLenientSchema(z.string())
/** Converts to epoch milliseconds. Most exported timestamps are in seconds, but some are in milliseconds. */
const timestampSchema = createLenientSchema(
  z
    .number()
    .positive()
    .lt(1e14)
    .transform((timestamp) => Math.round(timestamp < 1e11 ? timestamp * 1000 : timestamp)),
)
const referenceSchema = z.object({ url: optionalString, title: optionalString, attribution: optionalString })

const messageSchema = z.object({
  author: z.object({ role: z.string() }),
  /** `all`, or the name of the called tool. */
  recipient: optionalString,
  create_time: timestampSchema,
  content: z.object({
    content_type: optionalString,
    parts: createLenientSchema(
      z.array(
        createLenientSchema(z.union([z.string(), z.object({ content_type: optionalString, text: optionalString })])),
      ),
    ),
    text: optionalString,
    language: optionalString,
    thoughts: createLenientSchema(z.array(z.object({ summary: optionalString, content: optionalString }))),
  }),
  metadata: createLenientSchema(
    z.object({
      is_visually_hidden_from_conversation: createLenientSchema(z.boolean()),
      model_slug: optionalString,
      attachments: createLenientSchema(z.array(z.object({ name: optionalString }))),
      content_references: createLenientSchema(
        z.array(
          referenceSchema.extend({
            matched_text: optionalString,
            alt: optionalString,
            items: createLenientSchema(z.array(referenceSchema)),
          }),
        ),
      ),
    }),
  ),
})
export type ChatGptMessage = z.output<typeof messageSchema>

export const chatGptConversationSchema = z.object({
  id: optionalString,
  conversation_id: optionalString,
  title: optionalString,
  create_time: timestampSchema,
  update_time: timestampSchema,
  current_node: optionalString,
  mapping: z.record(z.string(), z.object({ parent: optionalString, message: messageSchema.nullish() })),
})
export type ChatGptConversation = z.output<typeof chatGptConversationSchema>
