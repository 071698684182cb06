import { homedir } from 'node:os'
import { join } from 'node:path'
import type { SetupProgress } from '../../../../shared/endpoints/model-setup.ts'
import { findProgram, getProgramsDirectory } from '../../../platform/processes/find-program.ts'
import { createPrivateInstall, findPrivateInstall } from '../../../platform/processes/private-install.ts'
import { runProgram } from '../../../platform/processes/process-tree.ts'

const SERVER_PROGRAM = 'mlx_lm.server'
/** Oldest mlx-lm version that supports every flag that Turnout passes. */
const MIN_VERSION = '0.31.3'
const PYTHON_VERSION = '3.12'
const PYTHON_NAMES = ['python3.13', 'python3.12', 'python3.11', 'python3.10', 'python3']

interface Installers {
  uv: string | null
  python: string | null
  micromamba: string | null
}

export interface MlxInstallOptions {
  /** Directory of the private installation. */
  directory?: string
  installers?: Installers
  signal?: AbortSignal
  onProgress?(progress: SetupProgress): void
}

export function isAppleSilicon(): boolean {
  return process.platform === 'darwin' && process.arch === 'arm64'
}

export function canRunMlx(): boolean {
  return isAppleSilicon() || process.platform === 'linux'
}

function getInstallDirectory(): string {
  return join(getProgramsDirectory(), 'mlx')
}

export function findMlx(): string | null {
  const condaDirectories = ['miniforge3', 'miniconda3', 'anaconda3'].map((name) => join(homedir(), name, 'bin'))
  const pythonOrgDirectory = '/Library/Frameworks/Python.framework/Versions/Current/bin'
  return (
    findPrivateInstall(getInstallDirectory()) ?? findProgram(SERVER_PROGRAM, [...condaDirectories, pythonOrgDirectory])
  )
}

export function requireMlx(): string {
  const program = findMlx()
  if (program) return program
  throw new Error(canRunMlx() ? 'MLX isn’t installed. Install it on the Models page.' : UNSUPPORTED_PLATFORM_MESSAGE)
}

const UNSUPPORTED_PLATFORM_MESSAGE = 'MLX runs only on Apple silicon and on Linux.'

function findInstallers(): Installers {
  // Skip the macOS system Python: it is too old, and running it may open the Xcode tools installer.
  const isUsablePython = (path: string | null): boolean =>
    path !== null && !(isAppleSilicon() && path === '/usr/bin/python3')
  const python = PYTHON_NAMES.map((name) => findProgram(name)).find(isUsablePython) ?? null
  return { uv: findProgram('uv'), python, micromamba: findProgram('micromamba') }
}

/**
 * Returns one function per available installer, which builds the commands that install mlx-lm into a new environment at
 * `prefix`.
 */
function listInstallCommands({ uv, python, micromamba }: Installers): ((prefix: string) => [string, string[]][])[] {
  const requirement = `mlx-lm${isAppleSilicon() ? '' : '[cpu]'}>=${MIN_VERSION}`
  const getPythonPath = (prefix: string): string => join(prefix, 'bin', 'python')
  const createPipCommand = (prefix: string): [string, string[]] => [
    getPythonPath(prefix),
    ['-m', 'pip', 'install', '--no-input', requirement],
  ]
  const condaArgs = [
    '--yes',
    '--quiet',
    '--override-channels',
    '--channel',
    'conda-forge',
    `python=${PYTHON_VERSION}`,
    'pip',
  ]
  const commandBuilders: ReturnType<typeof listInstallCommands> = []
  if (uv) {
    commandBuilders.push((prefix) => [
      [uv, ['venv', '--no-project', '--python', PYTHON_VERSION, prefix]],
      [uv, ['pip', 'install', '--python', getPythonPath(prefix), requirement]],
    ])
  }
  if (python) commandBuilders.push((prefix) => [[python, ['-m', 'venv', prefix]], createPipCommand(prefix)])
  if (micromamba)
    commandBuilders.push((prefix) => [
      [micromamba, ['create', '--prefix', prefix, ...condaArgs]],
      createPipCommand(prefix),
    ])
  return commandBuilders
}

/**
 * Installs mlx-lm privately if it is not yet installed, and returns the server executable's path. Requires no
 * administrator rights.
 */
export async function installMlx(options: MlxInstallOptions = {}): Promise<string> {
  const { directory = getInstallDirectory(), installers = findInstallers(), signal, onProgress } = options
  const installedProgram = findPrivateInstall(directory)
  if (installedProgram) return installedProgram
  if (!canRunMlx()) throw new Error(UNSUPPORTED_PLATFORM_MESSAGE)
  const installMethods = listInstallCommands(installers).map(
    (buildCommands) =>
      async (prefix: string): Promise<string> => {
        onProgress?.({ step: 'Installing mlx-lm' })
        for (const [program, args] of buildCommands(prefix)) await runProgram(program, args, signal)
        // Run the server once, because installation can succeed on a host where the native library fails to load.
        const program = join(prefix, 'bin', SERVER_PROGRAM)
        await runProgram(program, ['--help'], signal)
        return program
      },
  )
  if (installMethods.length === 0) {
    throw new Error('Installing MLX needs Python 3.10 or later, uv or micromamba. Install one of them and try again.')
  }
  return createPrivateInstall(directory, installMethods, signal)
}
