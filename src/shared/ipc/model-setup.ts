import { z } from 'zod'
import { type LoadedModel, MODEL_SOURCE_KINDS, type SetupState } from '../endpoints/model-setup.ts'
import { TIERS } from '../endpoints/models.ts'
import { defineRequest } from './define-request.ts'

const jobRequestSchema = z.strictObject({ id: z.string().min(1).max(64) })
const identifierSchema = z.string().min(1).max(512)
const modelRequestSchema = z.strictObject({ id: identifierSchema })

export const setupRequests = {
  'setup.get': defineRequest(z.undefined()).withResponse<SetupState>(),
  /** Repeats Ollama detection, and starts Ollama if it is installed. */
  'setup.check': defineRequest(z.undefined()).withResponse<void>(),
  /** `setup.stop` and `setup.restart` reject if Turnout did not start Ollama, or if another process uses it. */
  'setup.stop': defineRequest(z.undefined()).withResponse<void>(),
  'setup.restart': defineRequest(z.undefined()).withResponse<void>(),
  /** Starts a job that installs an app-managed copy of Ollama. */
  'setup.install': defineRequest(z.undefined()).withResponse<void>(),
  /** Starts a job that downloads a model. Without `tier`, the model is assigned to an empty tier. */
  'setup.downloadModel': defineRequest(
    z.strictObject({
      source: z.strictObject({ kind: z.enum(MODEL_SOURCE_KINDS), name: z.string().trim().min(1).max(4096) }),
      tier: z.enum(TIERS).optional(),
      endpoint: identifierSchema.optional(),
    }),
  ).withResponse<void>(),
  'setup.pause': defineRequest(jobRequestSchema).withResponse<void>(),
  /** Resumes a paused job, retries a failed job, or confirms a job's warning. */
  'setup.retry': defineRequest(jobRequestSchema).withResponse<void>(),
  /** Removes a job from the list, cancelling it if it is unfinished. */
  'setup.remove': defineRequest(jobRequestSchema).withResponse<void>(),
  /** Opens the native directory dialog. Returns null if it is cancelled. */
  'setup.selectDirectory': defineRequest(z.undefined()).withResponse<string | null>(),
  'ollama.listLoaded': defineRequest(z.strictObject({ endpoint: identifierSchema })).withResponse<LoadedModel[]>(),
  /** If the model may exceed available memory and `confirmed` is false, returns a warning instead of loading it. */
  'ollama.load': defineRequest(modelRequestSchema.extend({ confirmed: z.boolean() })).withResponse<string | null>(),
  'ollama.unload': defineRequest(modelRequestSchema).withResponse<void>(),
  'ollama.delete': defineRequest(modelRequestSchema).withResponse<void>(),
  /** Loads the model that `text` would probably be routed to. `text` is not sent off the device. */
  'ollama.preload': defineRequest(
    z.strictObject({
      conversation: identifierSchema.nullable(),
      text: z.string(),
      pins: z
        .strictObject({ role: identifierSchema, tier: z.enum(TIERS), model: identifierSchema, route: identifierSchema })
        .partial(),
    }),
  ).withResponse<void>(),
}

export interface SetupPushEvents {
  setup: SetupState
}
