import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { SetupProgress } from '../../../shared/endpoints/model-setup.ts'
import { findProgram, getProgramsDirectory } from '../../platform/processes/find-program.ts'
import { createPrivateInstall, findPrivateInstall } from '../../platform/processes/private-install.ts'
import { runProgram } from '../../platform/processes/process-tree.ts'
import { type HostPlatform, installRelease } from './install-release.ts'

/** Oldest Ollama version that supports every suggested model. */
const MIN_VERSION = '0.24'

export interface OllamaInstallOptions {
  /** Directory of the private installation. */
  directory?: string
  /** Base URL of the release assets. */
  release?: string
  host?: HostPlatform
  micromamba?: string | null
  signal?: AbortSignal
  onProgress?(progress: SetupProgress): void
}

function getInstallDirectory(): string {
  return join(getProgramsDirectory(), 'ollama')
}

export function findPrivateOllama(directory = getInstallDirectory()): string | null {
  return findPrivateInstall(directory)
}

function detectHostPlatform(): HostPlatform {
  const hasNvidiaGpu = existsSync('/dev/nvidiactl') || findProgram('nvidia-smi') !== null
  const gpu = hasNvidiaGpu ? 'nvidia' : existsSync('/dev/kfd') ? 'amd' : null
  return { platform: process.platform, arch: process.arch, gpu }
}

/** Returns the conda-forge package spec for the host's GPU, or null if only the official release supports it. */
export function getCondaSpec({ platform, gpu }: HostPlatform): string | null {
  if (platform === 'darwin') return `ollama >=${MIN_VERSION}`
  if (gpu === 'nvidia') return `ollama >=${MIN_VERSION} cuda*`
  // Non-NVIDIA GPUs are not detected on Windows, so the CPU build is never selected there.
  return gpu || platform === 'win32' ? null : `ollama >=${MIN_VERSION} cpu*`
}

function locateOllamaBinary(prefix: string, { platform }: HostPlatform): string {
  const name = platform === 'win32' ? 'ollama.exe' : 'ollama'
  const program = ['', 'bin', join('Library', 'bin')].map((directory) => join(prefix, directory, name)).find(existsSync)
  if (!program) throw new Error(`The download does not contain ${name}.`)
  return program
}

/**
 * Installs Ollama privately if it is not yet installed, and returns the executable's path. Requires no administrator
 * rights.
 */
export async function installOllama(options: OllamaInstallOptions = {}): Promise<string> {
  const {
    directory = getInstallDirectory(),
    host = detectHostPlatform(),
    micromamba = findProgram('micromamba'),
  } = options
  const { signal, onProgress, release } = options
  const installedProgram = findPrivateOllama(directory)
  if (installedProgram) return installedProgram

  const installSteps = [
    (prefix: string) => installRelease({ prefix, downloadDirectory: directory, host, release, signal, onProgress }),
  ]
  const spec = getCondaSpec(host)
  if (micromamba && spec) {
    installSteps.unshift((prefix) => {
      onProgress?.({ step: 'Installing from conda-forge' })
      const channelArgs = ['--override-channels', '--channel', 'conda-forge']
      return runProgram(micromamba, ['create', '--yes', '--quiet', '--prefix', prefix, ...channelArgs, spec], signal)
    })
  }

  const installMethods = installSteps.map(
    (runInstall) => (prefix: string) => runInstall(prefix).then(() => locateOllamaBinary(prefix, host)),
  )
  return createPrivateInstall(directory, installMethods, signal)
}
