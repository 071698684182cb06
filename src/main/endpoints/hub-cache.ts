/** Read access to the standard Hugging Face cache, which other programs share. */
import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { getHFHubCachePath, getRepoFolderName } from '@huggingface/hub'

export function validateRepoName(repo: string): void {
  if (!/^\w[\w.-]*(\/\w[\w.-]*)?$/.test(repo)) {
    throw new Error(`"${repo}" is not a Hugging Face repository. Expected owner/name.`)
  }
}

export function getRepoCacheDirectory(repo: string): string {
  validateRepoName(repo)
  return join(getHFHubCachePath(), getRepoFolderName({ type: 'model', name: repo }))
}

/** Returns the cached snapshot directory if it contains all `files`, otherwise null. Makes no network request. */
export async function findCachedSnapshot(repo: string, files: string[], revision = 'main'): Promise<string | null> {
  const commit = await readFile(join(getRepoCacheDirectory(repo), 'refs', revision), 'utf8').catch(() => revision)
  const snapshotDirectory = join(getRepoCacheDirectory(repo), 'snapshots', commit.trim())
  return files.every((file) => existsSync(join(snapshotDirectory, file))) ? snapshotDirectory : null
}
