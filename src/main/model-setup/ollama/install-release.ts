import { mkdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { extract } from 'tar'
import type { SetupProgress } from '../../../shared/endpoints/model-setup.ts'
import { runProgram } from '../../platform/processes/process-tree.ts'
import { downloadVerifiedFile, fetchWithHostError } from '../hub/verified-download.ts'

const LATEST_RELEASE_URL = 'https://github.com/ollama/ollama/releases/latest/download'
const CHECKSUMS_FILE = 'sha256sum.txt'

export interface HostPlatform {
  platform: string
  arch: string
  gpu: 'nvidia' | 'amd' | null
}

/** The main archive contains the NVIDIA and Apple libraries. AMD needs a second archive, extracted over the first. */
export function listReleaseAssets({ platform, arch, gpu }: HostPlatform): string[] {
  const cpu = { x64: 'amd64', arm64: 'arm64' }[arch]
  if (cpu && platform === 'darwin') return ['ollama-darwin.tgz']
  if (cpu && platform === 'win32') return [`ollama-windows-${cpu}.zip`]
  if (cpu && platform === 'linux') {
    const rocmAssets = gpu === 'amd' && cpu === 'amd64' ? ['ollama-linux-amd64-rocm.tar.zst'] : []
    return [`ollama-linux-${cpu}.tar.zst`, ...rocmAssets]
  }
  throw new Error(`Ollama has no release for ${platform} on ${arch}.`)
}

function findPublishedChecksum(checksumList: string, asset: string): string {
  const lines = checksumList.matchAll(/^([0-9a-f]{64}) [ *](?:\.\/)?(\S+)/gim)
  const hex = lines.find((line) => line[2] === asset)?.[1]
  if (!hex) throw new Error(`Ollama's release publishes no checksum for ${asset}, so it was not installed.`)
  return hex.toLowerCase()
}

function extractArchive(archive: string, prefix: string, signal?: AbortSignal): Promise<void> {
  if (!archive.endsWith('.zip')) {
    // The libraries are chained symlinks, which `tar` extracts only with `preservePaths`. The archive is trusted,
    // because its binary is executed next.
    return extract({ file: archive, cwd: prefix, strict: true, preserveOwner: false, preservePaths: true })
  }
  // Use the Windows system `tar.exe`, because the one from Git on `PATH` cannot read zip files.
  const tar = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'tar.exe')
  return runProgram(tar, ['-xf', archive, '-C', prefix], signal)
}

interface ReleaseInstallOptions {
  prefix: string
  /** Directory for partially downloaded archives, so that a later attempt can resume. */
  downloadDirectory: string
  host: HostPlatform
  release?: string
  signal?: AbortSignal
  onProgress?(progress: SetupProgress): void
}

export async function installRelease(options: ReleaseInstallOptions): Promise<void> {
  const { prefix, downloadDirectory, host, release = LATEST_RELEASE_URL, signal, onProgress } = options
  const fetchAsset = async (file: string, headers?: Record<string, string>): Promise<Response> => {
    const response = await fetchWithHostError(`${release}/${file}`, { signal, headers })
    if (!response.ok) throw new Error(`${new URL(release).host} returned status ${response.status} for ${file}.`)
    return response
  }
  const step = 'Downloading the official release'
  onProgress?.({ step })
  const assets = listReleaseAssets(host)
  const checksums = await (await fetchAsset(CHECKSUMS_FILE)).text()
  await mkdir(prefix, { recursive: true })
  for (const name of assets) {
    const hex = findPublishedChecksum(checksums, name)
    const path = join(downloadDirectory, `sha256-${hex.slice(0, 12)}-${name}`)
    await downloadVerifiedFile({
      name,
      path,
      sendRequest: (headers) => fetchAsset(name, headers),
      checksum: { algorithm: 'sha256', hex },
      signal,
      onBytes: (completed, total) => onProgress?.({ step, bytes: total ? { completed, total } : undefined }),
    })
    onProgress?.({ step: 'Unpacking' })
    await extractArchive(path, prefix, signal).finally(() => rm(path, { force: true }))
    signal?.throwIfAborted()
  }
}
