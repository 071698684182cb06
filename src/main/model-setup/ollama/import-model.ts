import { createHash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Ollama } from 'ollama/browser'
import { canonicalizeModelName } from '../../../shared/endpoints/model-setup.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { getDefaultDispatcher } from '../../endpoints/http-client.ts'
import { createUnknownModelInfo } from '../../endpoints/model-info.ts'
import { createOllamaClient } from '../../endpoints/providers/ollama/client.ts'
import { getOllamaModelsDirectory } from '../../endpoints/providers/ollama/local-paths.ts'
import { loadModel } from '../../endpoints/providers/ollama/model-loading.ts'
import { hashFile } from '../hub/verified-download.ts'
import { detectChatFormat } from './chat-format.ts'
import { countStoredCopies, isGguf, isProjector, type ModelFiles, readChatTemplate } from './model-files.ts'
import { type ModelFetchContext, parseLibraryName } from './pull-model.ts'

const CLEANUP_TIMEOUT_MS = 5000
/** First Ollama version that can execute the Jinja template embedded in a GGUF file. */
const MIN_JINJA_VERSION = '0.32.15'

/** Uploads the files that Ollama does not already have, and returns the digest of every file by name. */
async function uploadBlobs(
  { directory, files }: ModelFiles,
  context: ModelFetchContext,
): Promise<Record<string, string>> {
  const { url, signal, headers, onProgress, checkCapacity } = context
  const dispatcher = context.dispatcher ?? (await getDefaultDispatcher(url))
  const { fetch } = await import('undici')
  // Disable redirects; otherwise `fetch` buffers the entire request body in memory for replay.
  const init = { signal, headers, dispatcher, redirect: 'error' } as const
  const step = 'Copying to Ollama'
  onProgress({ step })
  const fileSizes = await Promise.all(
    files.map(async (file) => ({ file, size: (await stat(join(directory, file))).size })),
  )
  const total = fileSizes.reduce((sum, { size }) => sum + size, 0)
  await checkCapacity?.({
    bytes: total * countStoredCopies(files),
    directory: getOllamaModelsDirectory(),
    memoryBytes: total,
  })
  const digests: Record<string, string> = {}
  let completed = 0
  for (const { file, size } of fileSizes) {
    const path = join(directory, file)
    const digest = `sha256:${(await hashFile(path, createHash('sha256'), signal)).digest('hex')}`
    digests[basename(file)] = digest
    const blobUrl = `${url}/api/blobs/${digest}`
    if ((await fetch(blobUrl, { ...init, method: 'HEAD' })).ok) {
      completed += size
      continue
    }
    async function* readChunks(): AsyncGenerator<Uint8Array> {
      for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) {
        yield chunk
        completed += chunk.length
        onProgress({ step, bytes: { completed, total } })
      }
    }
    const response = await fetch(blobUrl, { ...init, method: 'POST', body: readChunks(), duplex: 'half' }).catch(
      (error) => {
        signal.throwIfAborted()
        throw new Error(
          `Copying ${file} to Ollama was interrupted (${getErrorMessage(error.cause ?? error)}). Try again.`,
        )
      },
    )
    if (!response.ok)
      throw new Error(`Ollama rejected ${file} with status ${response.status}: ${await response.text()}`)
  }
  return digests
}

/** Derives an unused name from `title`, because creating a model overwrites any existing model with that name. */
async function findUnusedName(client: Ollama, title: string): Promise<string> {
  const baseName =
    title
      .toLowerCase()
      .match(/\w+(?:[.-]\w+)*/g)
      ?.join('-')
      .slice(0, 70) ?? 'model'
  const existingNames = new Set((await client.list()).models.map(({ name }) => name.toLowerCase()))
  let name = `${baseName}:latest`
  for (let suffix = 2; existingNames.has(name); suffix++) name = `${baseName}-${suffix}:latest`
  return name
}

/** Returns `input` as a normalized Ollama model name. Throws if it is invalid or already in use. */
export async function validateNewModelName(input: string, context: ModelFetchContext): Promise<string> {
  const name = parseLibraryName(input)
  const { models } = await createOllamaClient(context).list()
  if (!models.some((model) => canonicalizeModelName(model.name) === canonicalizeModelName(name))) return name
  throw new Error(`There is already a model named ${name}. Delete it, or choose another name.`)
}

function canLoadModel(name: string, context: ModelFetchContext): Promise<boolean> {
  return loadModel(context, { ...createUnknownModelInfo(name), window: 2048, keepAliveSeconds: 1 }).then(
    () => true,
    () => false,
  )
}

async function canChat(client: Ollama, model: string, source: ModelFiles): Promise<boolean> {
  const { template = '', modelfile = '' } = await client.show({ model })
  if (/^RENDERER /m.test(modelfile) || !/^\s*(\{\{\s*\.Prompt\s*\}\})?\s*$/.test(template)) return true
  const { version } = await client.version()
  return source.files.some(isGguf) && version.localeCompare(MIN_JINJA_VERSION, 'en', { numeric: true }) >= 0
}

/** Creates an Ollama model from the safetensors or GGUF files in `source`, and returns its name. */
export async function importModel(source: ModelFiles, context: ModelFetchContext, name?: string): Promise<string> {
  const { signal, onProgress } = context
  const client = createOllamaClient(context)
  const format = detectChatFormat(await readChatTemplate(source))
  const files = await uploadBlobs(source, context)
  const model = await (name === undefined ? findUnusedName(client, source.title) : validateNewModelName(name, context))
  const createModel = async (files: Record<string, string>): Promise<void> => {
    const request = { model, files, ...format, stream: true } as const
    for await (const _ of await client.create(request)) onProgress({ step: 'Preparing the model' })
  }
  try {
    await createModel(files)
    // Ollama accepts any projector, but loads a separate one only for some model families. Recreate the model without
    // it if loading fails.
    if (source.files.some(isProjector) && !(await canLoadModel(model, context))) {
      await createModel(Object.fromEntries(Object.entries(files).filter(([file]) => !isProjector(file))))
    }
    if (!(await canChat(client, model, source))) throw new Error("the model's chat format is not supported")
    return model
  } catch (error) {
    // Delete the partially imported model. Errors are ignored, because the model may not have been created.
    await createOllamaClient({ ...context, signal: AbortSignal.timeout(CLEANUP_TIMEOUT_MS) })
      .delete({ model })
      .catch(() => {})
    signal.throwIfAborted()
    const errorMessage = getErrorMessage(error)
    const advice = errorMessage.includes('unsupported architecture')
      ? 'Try a GGUF version of it.'
      : "Try Ollama's library."
    throw new Error(`Ollama can't import ${source.title}: ${errorMessage}. ${advice}`)
  }
}
