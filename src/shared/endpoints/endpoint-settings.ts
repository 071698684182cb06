import { z } from 'zod'
import { ENDPOINT_KINDS, type EndpointKind } from './endpoint-kinds.ts'
import { ZONES } from './models.ts'

/** Seconds that an idle model stays loaded; -1 means indefinitely. */
const keepAliveSchema = z.number().min(-1)

export const modelSettingsSchema = z.strictObject({
  context: z.int().min(256).optional(),
  keep_alive: keepAliveSchema.optional(),
  /** Price per million tokens. All prices must use the same currency. */
  price: z.strictObject({ input: z.number().min(0), output: z.number().min(0) }).optional(),
})
export type ModelSettings = z.infer<typeof modelSettingsSchema>

export const headerNameSchema = z
  .string()
  .trim()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, 'expected a valid HTTP header name')
  .refine(
    (name) => !/^(?:host|connection|keep-alive|upgrade|expect|transfer-encoding|content-(?:type|length))$/i.test(name),
    'Turnout sets this header itself',
  )

export const endpointSchema = z
  .strictObject({
    kind: z.enum(Object.keys(ENDPOINT_KINDS) as EndpointKind[]),
    url: z.string().trim().min(1).optional(),
    zone: z.enum(ZONES).optional(),
    api_key_env: z.string().min(1).optional(),
    /** Names of custom request headers. Their values are stored as secrets. */
    headers: z.array(headerNameSchema).optional(),
    /** Path of a PEM file containing a private CA certificate. */
    ca: z.string().min(1).optional(),
    /** Fingerprints of the networks on which the user confirmed this `campus` address as trusted. */
    networks: z.array(z.string()).optional(),
    keep_alive: keepAliveSchema.optional(),
    models: z.record(z.string(), modelSettingsSchema).optional(),
  })
  .refine(({ kind, url }) => url || ENDPOINT_KINDS[kind].url !== 'required', { path: ['url'], error: 'needs a url' })
  .refine(({ kind, url }) => !url || ENDPOINT_KINDS[kind].url !== 'forbidden', {
    path: ['url'],
    error: 'Turnout runs this server itself; for one that you run, use kind: openai',
  })
export type EndpointSettings = z.infer<typeof endpointSchema>
