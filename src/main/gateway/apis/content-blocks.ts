/** Request parsing helpers shared by the API adapters. Message content is a list of blocks discriminated by `type`. */
import { z } from 'zod'
import type { ImageContent } from '../../../shared/endpoints/models.ts'
import type { ReasoningEffort } from '../../llm/chat-types.ts'
import { GatewayError } from './api-adapter.ts'

/** Throws a `GatewayError` if `value` is invalid. `fieldPath` prefixes the paths in its message. */
export function parseWithSchema<T>(schema: z.ZodType<T>, value: unknown, fieldPath?: string): T {
  const { data, error } = schema.safeParse(value)
  if (!error) return data
  const issues = error.issues.slice(0, 3).map(({ path, message }) => {
    return `${[fieldPath ?? [], path.map(String)].flat().join('.')}: ${message}`
  })
  throw new GatewayError('bad_request', issues.join('; '))
}

export const recordSchema = z.record(z.string(), z.unknown())
export const blockSchema = z.looseObject({ type: z.string() })
export type ContentBlock = z.infer<typeof blockSchema>

/** A string is shorthand for a single text block. */
export const blockListSchema = z.preprocess(
  (text) => (typeof text === 'string' ? [{ type: 'text', text }] : text),
  z.array(blockSchema),
)

export function makeOptional<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema.nullish().transform((value) => value ?? undefined)
}

export function getStringField(source: ContentBlock, field: string): string {
  return parseWithSchema(z.string(), source[field], `${source.type}.${field}`)
}

export type ContentPart = string | ImageContent

export function joinContentParts(parts: ContentPart[]): { content: string; images?: ImageContent[] } {
  const images = parts.filter((part) => typeof part !== 'string')
  const content = parts.filter((part) => typeof part === 'string' && part).join('\n\n')
  return images.length > 0 ? { content, images } : { content }
}

export function createRemoteContentError(fieldPath: string): GatewayError {
  return new GatewayError(
    'bad_request',
    `${fieldPath}: expected inline base64 data. Remote URLs and file ids are not supported.`,
  )
}

/**
 * Decodes a base64 text file. Other media types throw, unless `isFromTool`: tool results stay in the history, so an
 * error would fail every later request.
 */
export function decodeFileText(mediaType: string, base64: string, isFromTool: boolean): string {
  if (/^text\/|[/+](?:json|xml|yaml)$/.test(mediaType)) return new TextDecoder().decode(Buffer.from(base64, 'base64'))
  const errorMessage = `The model can’t read a file of type ${mediaType}. Give it the file’s text, or its pages as images.`
  if (isFromTool) return `[${errorMessage}]`
  throw new GatewayError('bad_request', errorMessage)
}

const EFFORTS = new Map<string | undefined, ReasoningEffort>([
  ['minimal', 'low'],
  ['low', 'low'],
  ['medium', 'medium'],
  ['high', 'high'],
  ['xhigh', 'high'],
  ['max', 'high'],
])

export function parseEffort(level: string | undefined): ReasoningEffort | undefined {
  return EFFORTS.get(level)
}

export function getUnknownFields(fields: object, knownFields: ReadonlySet<string>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !knownFields.has(name)))
}
