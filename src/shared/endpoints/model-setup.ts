import type { EndpointSettings } from './endpoint-settings.ts'
import type { ModelId, Tier } from './models.ts'
import type { ProviderCapabilities } from './provider-capabilities.ts'

export const MODEL_SOURCE_KINDS = ['library', 'hub', 'folder'] as const

/** An Ollama library name, a Hugging Face repository or a local path, depending on `kind`. */
export interface ModelSource {
  kind: (typeof MODEL_SOURCE_KINDS)[number]
  name: string
  /** Target name of an imported model. */
  as?: string
}

export interface SetupProgress {
  /** User-facing description of the current step. */
  step: string
  /** Undefined if the step has no measurable progress. */
  bytes?: { completed: number; total: number }
  /** Undefined until there are enough samples to compute a rate. */
  speed?: { bytesPerSecond: number; secondsLeft: number }
}

export interface SetupJob {
  id: string
  title: string
  /** Tier to which the downloaded model is assigned, if any. */
  tier: Tier | null
  /** `needs_confirmation` means that the user must confirm the capacity warning in `error`. */
  status: 'waiting' | 'running' | 'paused' | 'needs_confirmation' | 'done' | 'failed'
  progress: SetupProgress
  error: string | null
}

export const OLLAMA_INSTALL_JOB_TITLE = 'Ollama'

/** A model that an Ollama server has loaded into memory. */
export interface LoadedModel {
  name: string
  bytes: number
  gpuBytes: number
  /** Context window with which the model was loaded, in tokens. */
  window: number | null
}

/** Per-model settings to write. Null resets a value to its default. */
export interface ModelSettingsUpdate {
  context: number | null
  keep_alive: number | null
}

export interface SuggestedModel {
  name: string
  tier: Tier
  /** Download size in bytes. */
  size: number
}

export interface SetupState {
  /**
   * `stopped` means that the server is down and installing it would not help; `unused` means that no local Ollama
   * endpoint is configured.
   */
  ollama: 'checking' | 'starting' | 'running' | 'missing' | 'stopped' | 'unused'
  errorMessage: string | null
  /** True if Turnout started the server and can therefore stop it. */
  isManaged: boolean
  /** Name of the endpoint that models are downloaded to. */
  endpoint: string | null
  totalMemoryBytes: number
  suggestedModels: SuggestedModel[]
  jobs: SetupJob[]
}

/** Returns the key in the endpoint's `models` that refers to `name`, or `name` if none does. */
export function findModelSettingsKey(
  { models }: EndpointSettings,
  { usesTaggedModelNames }: ProviderCapabilities,
  name: string,
): string {
  if (!usesTaggedModelNames) return name
  return Object.keys(models ?? {}).find((key) => canonicalizeModelName(key) === canonicalizeModelName(name)) ?? name
}

/** Normalizes `name` as Ollama does: case-insensitive, with a default registry and the default tag `latest`. */
export function canonicalizeModelName(name: string): string {
  const shortName = name.toLowerCase().replace(/^(?:registry\.ollama\.ai\/)?library\/|^registry\.ollama\.ai\//, '')
  return /:[^/]+$/.test(shortName) ? shortName : `${shortName}:latest`
}

/** Compares canonical names, so that `local/qwen3` equals `local/qwen3:latest`. */
export function isSameModel(a: ModelId, b: ModelId): boolean {
  const toCanonicalId = (id: ModelId): string => id.replace(/(?<=\/).*/, canonicalizeModelName)
  return toCanonicalId(a) === toCanonicalId(b)
}
