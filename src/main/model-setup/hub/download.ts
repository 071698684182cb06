import { existsSync } from 'node:fs'
import { link, mkdir, symlink } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { findCachedSnapshot, getRepoCacheDirectory } from '../../endpoints/hub-cache.ts'
import { fetchFromHub, fetchRepository, getHubUrl, type HubFile } from './repository.ts'
import { downloadVerifiedFile } from './verified-download.ts'

interface HubDownloadOptions {
  repo: string
  revision?: string
  files: string[] | ((path: string) => boolean)
  signal?: AbortSignal
  /** Reports byte counts summed over all files. */
  onProgress?: (progress: { completed: number; total: number }) => void
}

function selectFiles(repo: string, repoFiles: HubFile[], selector: HubDownloadOptions['files']): HubFile[] {
  if (!Array.isArray(selector)) return repoFiles.filter((file) => selector(file.path))
  return selector.map((path) => {
    const file = repoFiles.find((candidate) => candidate.path === path)
    if (!file) throw new Error(`${repo} has no file ${path}.`)
    return file
  })
}

async function linkBlob(linkPath: string, blobPath: string): Promise<void> {
  await mkdir(dirname(linkPath), { recursive: true })
  // Use a hard link on Windows, where symbolic links require administrator rights.
  const pendingLink =
    process.platform === 'win32' ? link(blobPath, linkPath) : symlink(relative(dirname(linkPath), blobPath), linkPath)
  await pendingLink.catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error
  })
}

/** Downloads `files` from `repo` into the standard Hugging Face cache and returns the snapshot directory. */
export async function downloadHubFiles({
  repo,
  revision = 'main',
  files,
  signal,
  onProgress,
}: HubDownloadOptions): Promise<string> {
  const cachedDirectory = Array.isArray(files) && (await findCachedSnapshot(repo, files, revision))
  if (cachedDirectory) return cachedDirectory

  const { commit, files: repoFiles } = await fetchRepository(repo, revision, signal)
  const selectedFiles = selectFiles(repo, repoFiles, files)
  const directory = getRepoCacheDirectory(repo)
  const snapshotDirectory = join(directory, 'snapshots', commit)
  const totalBytes = selectedFiles.reduce((sum, file) => sum + file.size, 0)
  let completedBytes = 0
  for (const { path, size, oid, isLfs } of selectedFiles) {
    const linkPath = join(snapshotDirectory, path)
    const blobPath = join(directory, 'blobs', oid)
    if (!existsSync(linkPath) && !existsSync(blobPath)) {
      const url = `${getHubUrl()}/${repo}/resolve/${commit}/${path.split('/').map(encodeURIComponent).join('/')}`
      await downloadVerifiedFile({
        name: path,
        path: blobPath,
        sendRequest: (headers) => fetchFromHub(repo, url, signal, headers),
        checksum: isLfs ? { algorithm: 'sha256', hex: oid } : { algorithm: 'sha1', hex: oid, prefix: `blob ${size}\0` },
        signal,
        onBytes: (bytes) => onProgress?.({ completed: completedBytes + bytes, total: totalBytes }),
      })
    }
    if (!existsSync(linkPath)) await linkBlob(linkPath, blobPath)
    completedBytes += size
    onProgress?.({ completed: completedBytes, total: totalBytes })
  }
  if (revision !== commit) {
    const refPath = join(directory, 'refs', revision)
    await mkdir(dirname(refPath), { recursive: true })
    await writeFileAtomic(refPath, commit)
  }
  return snapshotDirectory
}
