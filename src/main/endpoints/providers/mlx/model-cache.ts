import { readdir, rm } from 'node:fs/promises'
import { dirname } from 'node:path'
import { getHFHubCachePath } from '@huggingface/hub'
import { ModelError } from '../../../llm/chat-types.ts'
import { findCachedSnapshot } from '../../hub-cache.ts'
import { isEmbeddingModelName } from '../../model-info.ts'
import { type MlxModelMetadata, measureWeightBytes, readModelMetadata } from './snapshot.ts'

/** A fully downloaded chat model in the Hugging Face cache. `name` is its repository id. */
export interface CachedMlxModel extends MlxModelMetadata {
  name: string
  directory: string
  size: number
}

export async function findCachedModel(name: string): Promise<CachedMlxModel | null> {
  const directory = isEmbeddingModelName(name) ? null : await findCachedSnapshot(name, []).catch(() => null)
  const size = directory && (await measureWeightBytes(directory))
  const metadata = directory && size && (await readModelMetadata(directory))
  return metadata ? { ...metadata, name, directory, size } : null
}

export async function requireCachedModel(name: string): Promise<CachedMlxModel> {
  const model = await findCachedModel(name)
  if (!model) throw new ModelError('missing_model', `MLX has no chat model named ${name}.`)
  return model
}

export async function listCachedModels(): Promise<CachedMlxModel[]> {
  const directories = await readdir(getHFHubCachePath()).catch((): string[] => [])
  const names = directories
    .filter((name) => name.startsWith('models--'))
    .map((name) => name.split('--').slice(1).join('/'))
  return (await Promise.all(names.sort().map(findCachedModel))).filter((model) => model !== null)
}

export async function deleteCachedModel({ directory }: CachedMlxModel): Promise<void> {
  const repoDirectory = dirname(dirname(directory))
  // Delete `refs` first, so that a partially deleted model is not listed.
  await rm(`${repoDirectory}/refs`, { recursive: true, force: true })
  await rm(repoDirectory, { recursive: true, force: true })
}
