import { existsSync } from 'node:fs'
import { readdir, readFile, stat } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { gguf } from '@huggingface/gguf'
import { getHFHubCachePath } from '@huggingface/hub'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { findCachedSnapshot } from '../../endpoints/hub-cache.ts'
import { expandTilde } from '../../platform/data-paths.ts'
import { downloadHubFiles } from '../hub/download.ts'
import { parseHubReference } from '../hub/reference.ts'
import { fetchRepository } from '../hub/repository.ts'
import type { ModelFetchContext } from './pull-model.ts'

/** The local files of one model. */
export interface ModelFiles {
  /** Display name of the model. */
  title: string
  directory: string
  files: string[]
}

const WEIGHTS_FILE_PATTERN = /^model[^/]*\.safetensors$/
const METADATA_FILE_PATTERN =
  /^(config|generation_config|tokenizer|tokenizer_config|special_tokens_map|added_tokens|preprocessor_config|chat_template)\.json$|^tokenizer\.model$|^chat_template\.jinja$/
/** In order of preference, starting with the common trade-off between size and quality. */
const PREFERRED_QUANTISATIONS = ['q4_k_m', 'q4_k_s', 'q4_0', 'q5_k_m', 'q4', 'q5', 'q6', 'q8', '']

export function isGguf(path: string): boolean {
  return /\.gguf$/i.test(path)
}

export function isProjector(path: string): boolean {
  return isGguf(path) && /^(?!\.).*mmproj/i.test(basename(path))
}

/** Returns at most one vision projector from `paths`, preferring F16. */
function selectProjector(paths: string[]): string[] {
  const projectors = paths.filter(isProjector)
  return [...projectors.filter((path) => /[^b]f16/i.test(path)), ...projectors].slice(0, 1)
}

/** Selects the files of one model from `paths`. `ggufSelector` is a GGUF file path or a quantisation name. */
export function selectModelFiles(sourceName: string, paths: string[], ggufSelector?: string): string[] {
  const weights = paths.filter((path) => WEIGHTS_FILE_PATTERN.test(path))
  const ggufs = paths.filter((path) => isGguf(path) && !/mmproj|imatrix|^\./i.test(basename(path)))
  if (ggufs.length > 0 || ggufSelector) {
    const matches = (ggufSelector ? [ggufSelector.toLowerCase()] : PREFERRED_QUANTISATIONS).flatMap((substring) =>
      ggufs.filter((path) => path.toLowerCase().includes(substring)).sort((a, b) => a.length - b.length),
    )
    const unsplitFile = matches.find((path) => !/-\d{5}-of-\d{5}\./.test(path))
    if (unsplitFile) return [unsplitFile, ...selectProjector(paths)]
    if (matches.length === 0) throw new Error(`${sourceName} has no GGUF file that matches ${ggufSelector}.`)
    throw new Error(
      `The GGUF in ${sourceName} is split into parts, which Ollama can't import. Choose a single file, or join them with llama-gguf-split --merge.`,
    )
  }
  if (weights.length === 0)
    throw new Error(`${sourceName} contains no model: expected model.safetensors or a .gguf file.`)
  if (!paths.includes('config.json')) throw new Error(`${sourceName} lacks config.json.`)
  if (!paths.includes('tokenizer.json') && !paths.includes('tokenizer.model')) {
    throw new Error(`${sourceName} lacks tokenizer.json.`)
  }
  const shardCount = Number(weights[0]?.match(/-of-(\d+)\./)?.[1] ?? 1)
  if (weights.length < shardCount)
    throw new Error(`${sourceName} has only ${weights.length} of the model's ${shardCount} weight files.`)
  return [...paths.filter((path) => METADATA_FILE_PATTERN.test(path)), ...weights]
}

/** Ollama stores the uploaded files, plus a converted copy if they are not GGUF. */
export function countStoredCopies(files: string[]): number {
  return files.some(isGguf) ? 1 : 2
}

function createModelFiles(title: string, directory: string, files: string[]): ModelFiles {
  const file = files.find(isGguf)
  return { title: file ? basename(file).replace(/\.gguf$/i, '') : title, directory, files }
}

export async function downloadModelFiles(
  input: string,
  { signal, onProgress, checkCapacity }: ModelFetchContext,
): Promise<ModelFiles> {
  const { repo, revision, file } = parseHubReference(input)
  onProgress({ step: 'Finding the model' })
  const repoFiles = (await fetchRepository(repo, revision, signal)).files
  const files = selectModelFiles(
    repo,
    repoFiles.map(({ path }) => path),
    file,
  )
  const size = repoFiles.reduce((sum, { path, size }) => sum + (files.includes(path) ? size : 0), 0)
  const bytes = (await findCachedSnapshot(repo, files, revision)) ? 0 : size
  // Include Ollama's copies, which are usually on the same disk as the Hugging Face cache.
  await checkCapacity?.({
    bytes: bytes + size * countStoredCopies(files),
    directory: getHFHubCachePath(),
    memoryBytes: size,
  })
  if (!files.some(isGguf)) {
    // Reject a model without a chat template before downloading its weights.
    const metadataFiles = files.filter((path) => !WEIGHTS_FILE_PATTERN.test(path))
    await readChatTemplate(
      createModelFiles(repo, await downloadHubFiles({ repo, revision, files: metadataFiles, signal }), metadataFiles),
    )
  }
  const directory = await downloadHubFiles({
    repo,
    revision,
    files,
    signal,
    onProgress: (bytes) => onProgress({ step: 'Downloading', bytes }),
  })
  return createModelFiles(basename(repo), directory, files)
}

/** `input` is the path of a model directory or of a file in it, optionally quoted or starting with `~`. */
export async function findLocalModelFiles(input: string): Promise<ModelFiles> {
  const unquotedPath = input.trim().replace(/^(["'])(.*)\1$/, '$2')
  const path = resolve(expandTilde(unquotedPath))
  if (!existsSync(path)) throw new Error(`There is no folder or file at ${path}.`)
  const isDirectory = (await stat(path)).isDirectory()
  const directory = isDirectory ? path : dirname(path)
  const files = selectModelFiles(directory, !isDirectory && isGguf(path) ? [basename(path)] : await readdir(directory))
  // A Hugging Face snapshot directory is named after its commit, so use the repository name as the title.
  const cachedRepoName = /models--[^/\\]+--([^/\\]+)[/\\]snapshots[/\\][^/\\]+$/.exec(directory)?.[1]
  return createModelFiles(cachedRepoName ?? basename(directory), directory, files)
}

async function readTemplateFromFile(path: string): Promise<unknown> {
  if (isGguf(path)) {
    const { metadata } = await gguf(path, { allowLocalFile: true })
    return (metadata as Record<string, unknown>)['tokenizer.chat_template']
  }
  const text = new TextDecoder().decode(await readFile(path))
  if (path.endsWith('.jinja')) return text
  const template = JSON.parse(text).chat_template
  // `chat_template` may be an array of named templates, such as one for tool use.
  return Array.isArray(template) ? template.map((entry) => entry.template).join('\n') : template
}

/** Returns the model's Jinja chat template. Throws if it has none. */
export async function readChatTemplate({ title, directory, files }: ModelFiles): Promise<string> {
  const templateFiles = ['chat_template.jinja', 'chat_template.json', 'tokenizer_config.json']
  for (const file of [...files.filter(isGguf), ...templateFiles.filter((name) => files.includes(name))]) {
    const template = await readTemplateFromFile(join(directory, file)).catch((error) => {
      throw new Error(`Can't read ${file}: ${getErrorMessage(error)}`)
    })
    if (typeof template === 'string' && template.trim()) return template
  }
  throw new Error(`${title} has no chat template, so it can't be used for chat. Look for its Instruct version.`)
}
