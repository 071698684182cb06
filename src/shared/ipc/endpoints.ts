import { z } from 'zod'
import { endpointSchema, headerNameSchema, modelSettingsSchema } from '../endpoints/endpoint-settings.ts'
import type {
  ConnectionReport,
  EndpointRegistryState,
  EndpointStats,
  SpeedTestResult,
} from '../endpoints/endpoint-state.ts'
import { TIERS, ZONES } from '../endpoints/models.ts'
import { nameSchema } from '../settings/settings.ts'
import { defineRequest } from './define-request.ts'

const draftSchema = z.strictObject({
  /** The name of the endpoint being edited. Undefined for a new endpoint. */
  editing: nameSchema.optional(),
  address: z.string().max(20_000),
  /** An empty `key` retains the stored key if the URL origin is unchanged. */
  key: z
    .string()
    .max(10_000)
    .transform((key) => key.trim().replace(/^Bearer\s+/i, ''))
    .default(''),
  /** An empty `value` retains the stored value if the URL origin is unchanged. */
  headers: z
    .array(z.strictObject({ name: headerNameSchema, value: z.string().trim().max(10_000) }))
    .max(50)
    .refine(
      (headers) => new Set(headers.map(({ name }) => name.toLowerCase())).size === headers.length,
      'a header is given twice',
    )
    .default([]),
  /** Path of a private CA certificate file. Surrounding quotes from a copied path are stripped. */
  ca: z
    .string()
    .max(2000)
    .transform((path) => path.trim().replace(/^(["'])(.*)\1$/, '$2'))
    .default(''),
  /** Whether the user confirmed that `address` is their own machine on the current network. */
  confirmNetwork: z.boolean().default(false),
  model: z.string().trim().max(500).default(''),
})
export type EndpointDraft = z.output<typeof draftSchema>

const saveSchema = draftSchema.extend({
  name: nameSchema,
  kind: endpointSchema.shape.kind,
  zone: z.enum(ZONES),
  /** If `model` is set, it becomes the first model of this tier. */
  tier: z.enum(TIERS).default('capable'),
})
export type EndpointSaveRequest = z.output<typeof saveSchema>

const modelRequestSchema = z.strictObject({ model: z.string().max(1000) })
const { context, keep_alive, price } = modelSettingsSchema.shape

export const endpointRequests = {
  'registry.getState': defineRequest(z.undefined()).withResponse<EndpointRegistryState>(),
  'endpoints.test': defineRequest(draftSchema).withResponse<ConnectionReport>(),
  /** `isKeyInMemoryOnly` is true if no keychain is available, so the key is stored only in memory. */
  'endpoints.save': defineRequest(saveSchema).withResponse<{ isKeyInMemoryOnly: boolean }>(),
  'endpoints.getStats': defineRequest(z.strictObject({ name: nameSchema })).withResponse<EndpointStats | null>(),
  'endpoints.runSpeedTest': defineRequest(modelRequestSchema).withResponse<SpeedTestResult>(),
  /** A null `price` removes the model's price. */
  'endpoints.setPrice': defineRequest(
    modelRequestSchema.extend({ price: price.unwrap().nullable() }),
  ).withResponse<void>(),
  /** The options take effect on the model's next load or request. */
  'endpoints.setModelOptions': defineRequest(
    modelRequestSchema.extend({ context: context.unwrap().nullable(), keep_alive: keep_alive.unwrap().nullable() }),
  ).withResponse<void>(),
  'endpoints.remove': defineRequest(z.strictObject({ name: nameSchema })).withResponse<void>(),
}

export interface EndpointPushEvents {
  registry: EndpointRegistryState
}
