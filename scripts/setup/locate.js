/** Paths of the project and of the programs that set-up installs. */
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const projectRoot = fileURLToPath(new URL('../..', import.meta.url))
/** False in a copy that npm installed, whose directory may be read-only. */
export const isCheckout = existsSync(join(projectRoot, 'scripts', 'run.js'))
export const toolchainDirectory = join(isCheckout ? join(projectRoot, '.cache') : getUserCacheDirectory(), 'toolchain')
export const fallbackElectronDirectory = join(toolchainDirectory, 'electron')

function getUserCacheDirectory() {
  const { LOCALAPPDATA, XDG_CACHE_HOME } = process.env
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Caches', 'turnout')
  if (process.platform === 'win32') return join(LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'turnout', 'Cache')
  return join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'turnout')
}

/** Written last into an install directory. A directory without it is an interrupted installation. */
export const COMPLETION_MARKER = '.complete'

/** Chromium can't start as root with its sandbox enabled. For all other users the sandbox stays enabled. */
export const sandboxFlags = process.getuid?.() === 0 ? ['--no-sandbox'] : []

/** Returns the path of `fileName` in `directory` if it exists and the installation is complete. */
export function findInstalledFile(directory, fileName) {
  const path = join(directory, fileName)
  return existsSync(join(directory, COMPLETION_MARKER)) && existsSync(path) ? path : undefined
}

/**
 * Returns the path of the Electron executable: `TURNOUT_ELECTRON`, else the official build, else, only in a checkout,
 * the fallback from conda-forge.
 */
export function findElectron() {
  const fallback = isCheckout ? findInstalledFile(fallbackElectronDirectory, 'electron') : undefined
  return process.env.TURNOUT_ELECTRON || (findOfficialElectron() ?? fallback)
}

export function isFallbackElectron(executablePath) {
  return dirname(executablePath) === fallbackElectronDirectory
}

export function getElectronVersion() {
  return JSON.parse(readFileSync(join(projectRoot, 'package.json'), 'utf8')).devDependencies.electron.replace('^', '')
}

/** Returns the directory in whose node_modules the `electron` package is installed. */
export function getElectronPackageRoot() {
  return isCheckout ? projectRoot : join(toolchainDirectory, `electron-${getElectronVersion()}`)
}

function findOfficialElectron() {
  const directory = join(getElectronPackageRoot(), 'node_modules', 'electron')
  try {
    // Electron's installer writes path.txt last. Importing the package instead would start a download.
    const path = join(directory, 'dist', readFileSync(join(directory, 'path.txt'), 'utf8'))
    return existsSync(path) ? path : undefined
  } catch {
    return undefined
  }
}

export function hasDisplay() {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
}

/** Removes ELECTRON_RUN_AS_NODE, which Electron-based editors export and which prevents a window from opening. */
export function getElectronEnv() {
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env
  return env
}
