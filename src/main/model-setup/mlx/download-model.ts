import { existsSync } from 'node:fs'
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { getHFHubCachePath } from '@huggingface/hub'
import type { SetupProgress } from '../../../shared/endpoints/model-setup.ts'
import { getRepoCacheDirectory } from '../../endpoints/hub-cache.ts'
import { isEmbeddingModelName } from '../../endpoints/model-info.ts'
import { isCompleteSnapshot, isWeightsFile, readModelMetadata } from '../../endpoints/providers/mlx/snapshot.ts'
import { getCapacityWarning } from '../capacity-check.ts'
import { downloadHubFiles } from '../hub/download.ts'
import { parseHubReference } from '../hub/reference.ts'
import { fetchRepository, type HubRepository } from '../hub/repository.ts'

export interface MlxDownloadOptions {
  signal?: AbortSignal
  onProgress?(progress: SetupProgress): void
}

/**
 * Marks a repository directory created by an incomplete download. Unmarked directories may contain other programs'
 * files.
 */
const INCOMPLETE_MARKER_FILE = '.turnout-unfinished'

/** Excludes Python files, because repository code is never executed. */
function isRequiredFile(path: string): boolean {
  return isWeightsFile(path) || /^[^/]+\.(?:json|jinja|model|tiktoken)$|^merges\.txt$/.test(path)
}

/** Deletes the files of an incomplete download of `repo`, preserving files that existed before it. */
export async function discardDownload(repo: string): Promise<void> {
  const directory = getRepoCacheDirectory(repo)
  if (existsSync(join(directory, INCOMPLETE_MARKER_FILE)) && !existsSync(join(directory, 'refs'))) {
    return rm(directory, { recursive: true, force: true })
  }
  const blobs = await readdir(join(directory, 'blobs')).catch((): string[] => [])
  for (const name of blobs) if (name.endsWith('.paused.part')) await rm(join(directory, 'blobs', name), { force: true })
}

export function parseMlxRepo(input: string): string {
  const { repo, revision } = parseHubReference(input)
  if (revision !== 'main')
    throw new Error(`MLX supports only the main branch, not revision "${revision}". Use ${repo}.`)
  return repo
}

async function fetchMlxRepository(repo: string, signal?: AbortSignal): Promise<HubRepository> {
  const { commit, files } = await fetchRepository(repo, 'main', signal)
  if (isCompleteSnapshot(files.map(({ path }) => path)))
    return { commit, files: files.filter(({ path }) => isRequiredFile(path)) }
  const hint = files.some(({ path }) => path.endsWith('.gguf')) ? 'Its GGUF files are for Ollama. ' : ''
  throw new Error(
    `${repo} lacks files that MLX requires: safetensors weights, config.json and tokenizer.json. ${hint}Look for a copy under mlx-community.`,
  )
}

export async function getDownloadWarning(repo: string): Promise<string | null> {
  const { files } = await fetchMlxRepository(repo)
  return getCapacityWarning({ bytes: files.reduce((sum, { size }) => sum + size, 0), directory: getHFHubCachePath() })
}

/**
 * Downloads `repo`, resuming an earlier attempt. Metadata files are fetched first, to reject a non-chat model before
 * downloading its weights.
 */
export async function downloadMlxModel(repo: string, { signal, onProgress }: MlxDownloadOptions): Promise<void> {
  onProgress?.({ step: 'Reading the repository' })
  const { commit } = await fetchMlxRepository(repo, signal)
  const markerPath = join(getRepoCacheDirectory(repo), INCOMPLETE_MARKER_FILE)
  if (await mkdir(dirname(markerPath), { recursive: true })) await writeFile(markerPath, '')
  const isMetadataFile = (path: string): boolean => isRequiredFile(path) && !isWeightsFile(path)
  const directory = await downloadHubFiles({ repo, revision: commit, files: isMetadataFile, signal })
  if (isEmbeddingModelName(repo) || !(await readModelMetadata(directory))) {
    throw new Error(`${repo} is not a chat model that MLX can run. Choose one with a chat template and no custom code.`)
  }
  await downloadHubFiles({
    repo,
    files: isRequiredFile,
    signal,
    onProgress: (bytes) => onProgress?.({ step: 'Downloading', bytes }),
  })
  await rm(markerPath, { force: true })
}
