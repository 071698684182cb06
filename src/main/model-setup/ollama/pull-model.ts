import type { SetupProgress } from '../../../shared/endpoints/model-setup.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import type { EndpointConnection } from '../../endpoints/http-client.ts'
import { isCloudModelName } from '../../endpoints/model-info.ts'
import { createOllamaClient } from '../../endpoints/providers/ollama/client.ts'
import { getOllamaModelsDirectory } from '../../endpoints/providers/ollama/local-paths.ts'
import { type CapacityRequirement, InsufficientCapacityError } from '../capacity-check.ts'

/** The connection to the target Ollama server, plus the callbacks of a pull or import. */
export interface ModelFetchContext extends EndpointConnection {
  /** Throws if the model exceeds disk or memory capacity. Undefined for a remote host, or after the user confirms. */
  checkCapacity?(requirement: CapacityRequirement): Promise<void>
  onProgress(progress: SetupProgress): void
}

/** Parses a model name, a library URL or an `ollama run` command into `name:tag` form. */
export function parseLibraryName(input: string): string {
  const name = input
    .trim()
    .replace(/^ollama\s+(run|pull)\s+/i, '')
    .replace(/^(https?:\/\/)?(www\.)?ollama\.com\/(library\/)?/i, '')
    .replace(/^https?:\/\/(?=[^/]+\/[^/]+\/)/i, '')
    .replace(/(\/tags)?\/?([?#].*)?$/, '')
  if (!/^\w[\w.-]*(:\d+(?=\/))?(\/\w[\w.-]*){0,2}(:\w[\w.-]*)?$/.test(name)) {
    throw new Error(`"${input}" is not a valid model name. Expected a name from Ollama's library, such as qwen3.5:4b.`)
  }
  if (isCloudModelName(name)) throw new Error(`${name} runs in Ollama's cloud, so there is nothing to download.`)
  return /:[^/]+$/.test(name) ? name : `${name}:latest`
}

function describePullError(name: string, errorMessage: string): string {
  if (errorMessage.includes('file does not exist')) return `Ollama's library has no model ${name}.`
  if (errorMessage.includes('newer version of Ollama'))
    return `${name} needs a newer Ollama. Update it, or choose another model.`
  if (errorMessage.includes('pull model manifest')) {
    return `Ollama can't reach its library. Check your connection, or import a model instead. (${errorMessage})`
  }
  if (errorMessage.includes('digest mismatch'))
    return `The download of ${name} failed its checksum, so it was discarded. Try again.`
  if (errorMessage.includes('no space left'))
    return `The disk is full. Free some space, then try again to resume ${name}.`
  return `The download of ${name} was interrupted (${errorMessage}). Try again to resume it.`
}

/** Pulls the model in `input` and returns its name as Ollama lists it. */
export async function pullModel(input: string, context: ModelFetchContext): Promise<string> {
  const { signal, onProgress, checkCapacity } = context
  const model = parseLibraryName(input)
  // Disable TLS only for a custom registry entered with `http://`.
  const insecure = input.includes(`http://${model.split('/')[0]}/`) && model.split('/').length === 3
  // Exiting the loop does not cancel the download; the connection must be aborted.
  const pullController = new AbortController()
  const client = createOllamaClient({ ...context, signal: AbortSignal.any([signal, pullController.signal]) })
  const layers = new Map<string, { completed: number; total: number }>()
  onProgress({ step: 'Finding the model' })
  try {
    for await (const { status, digest, total, completed = 0 } of await client.pull({ model, insecure, stream: true })) {
      if (digest && total) {
        const isNew = !layers.has(digest)
        layers.set(digest, { completed, total })
        const sumLayers = (key: 'completed' | 'total'): number =>
          layers.values().reduce((subtotal, layer) => subtotal + layer[key], 0)
        // The registry reports each layer's size only when its download starts.
        if (isNew)
          await checkCapacity?.({
            bytes: total - completed,
            directory: getOllamaModelsDirectory(),
            memoryBytes: sumLayers('total'),
          })
        onProgress({ step: 'Downloading', bytes: { completed: sumLayers('completed'), total: sumLayers('total') } })
      } else if (status.startsWith('verifying')) onProgress({ step: 'Checking the download' })
    }
  } catch (error) {
    pullController.abort()
    signal.throwIfAborted()
    if (error instanceof InsufficientCapacityError) throw error
    throw new Error(describePullError(model, getErrorMessage(error)))
  }
  // Ollama matches names case-insensitively, so return the spelling from its model list.
  const { models } = await client.list()
  return models.find(({ name }) => name.toLowerCase() === model.toLowerCase())?.name ?? model
}
