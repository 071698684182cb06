import { createHash, type Hash, randomUUID } from 'node:crypto'
import { createReadStream, createWriteStream, existsSync } from 'node:fs'
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { isProcessAlive } from '../../platform/processes/process-alive.ts'
import { loadSystemCertificates } from '../../platform/system-ca.ts'

export interface VerifiedDownloadOptions {
  /** File name used in error messages. */
  name: string
  path: string
  /** Sends the download request with `headers` added. Throws on an error status. */
  sendRequest(headers: Record<string, string>): Promise<Response>
  /** `prefix` is hashed before the file contents, as in a Git blob hash. */
  checksum: { algorithm: 'sha1' | 'sha256'; hex: string; prefix?: string }
  signal?: AbortSignal
  onBytes?(completed: number, total: number | null): void
}

/** Wraps `fetch`, replacing "fetch failed" with an error that includes the host and the error code. */
export async function fetchWithHostError(url: string | URL, init: RequestInit): Promise<Response> {
  loadSystemCertificates(url)
  try {
    return await fetch(url, init)
  } catch (error) {
    init.signal?.throwIfAborted()
    const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException
    throw new Error(
      `Can't reach ${new URL(url).host} (${cause.code ?? getErrorMessage(cause)}). Check your connection.`,
    )
  }
}

export async function hashFile(path: string, hash: Hash, signal?: AbortSignal): Promise<Hash> {
  for await (const chunk of createReadStream(path, { signal, highWaterMark: 1 << 20 })) hash.update(chunk)
  return hash
}

/**
 * Returns a unique partial-file path, taking over the data of an earlier attempt if one exists. The takeover is an
 * atomic rename, so two downloads never write to the same file.
 */
async function claimPartialFile(path: string): Promise<string> {
  const claimedPath = `${path}.${process.pid}.${randomUUID()}.part`
  for (const name of await readdir(dirname(path))) {
    if (!name.startsWith(`${basename(path)}.`) || !name.endsWith('.part')) continue
    const ownerPid = Number.parseInt(name.slice(basename(path).length + 1), 10)
    if (ownerPid && isProcessAlive(ownerPid)) continue
    await rename(join(dirname(path), name), claimedPath).catch(() => {})
    if (existsSync(claimedPath)) break
  }
  return claimedPath
}

/** Downloads a file, resuming an earlier attempt. Renames it to `path` only after `checksum` is verified. */
export async function downloadVerifiedFile({
  name,
  path,
  sendRequest,
  checksum,
  signal,
  onBytes,
}: VerifiedDownloadOptions): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
  const partialPath = await claimPartialFile(path)
  try {
    // Request the last byte again, because a range that starts at the end of a complete file is unsatisfiable.
    const resumeOffset = existsSync(partialPath) ? Math.max(0, (await stat(partialPath)).size - 1) : 0
    const response = await sendRequest(resumeOffset > 0 ? { range: `bytes=${resumeOffset}-` } : {})
    const start = response.status === 206 ? resumeOffset : 0
    const contentLength = response.headers.get('content-length')
    let completed = start
    await pipeline(
      async function* (): AsyncGenerator<Uint8Array> {
        for await (const chunk of response.body ?? []) {
          yield chunk
          completed += chunk.length
          onBytes?.(completed, contentLength ? start + Number(contentLength) : null)
        }
      },
      createWriteStream(partialPath, { start, flags: start > 0 ? 'r+' : 'w' }),
      { signal },
    ).catch((error) => {
      signal?.throwIfAborted()
      throw new Error(`The download of ${name} was interrupted (${getErrorMessage(error)}). Try again to resume it.`)
    })
    const hash = await hashFile(partialPath, createHash(checksum.algorithm).update(checksum.prefix ?? ''), signal)
    if (hash.digest('hex') !== checksum.hex) {
      await rm(partialPath)
      throw new Error(`${name} doesn't match its published checksum, so it was discarded. Try again.`)
    }
    await rename(partialPath, path)
  } finally {
    if (existsSync(partialPath)) await rename(partialPath, `${path}.paused.part`)
  }
}
