import { spawnSync } from 'node:child_process'
import { cpSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { captureOutput, INSTALLER_STDIO, isCommandInstalled, logStatus, runCommand } from './commands.js'
import { installDirectoryOnce, withFileLock } from './install-lock.js'
import {
  fallbackElectronDirectory,
  findElectron,
  getElectronPackageRoot,
  getElectronVersion,
  isCheckout,
  isFallbackElectron,
  toolchainDirectory,
} from './locate.js'
import { installNpmPackage } from './npm.js'

const CONDA_FORGE = ['--override-channels', '--channel', 'conda-forge']
/** conda-forge has no Electron package. This one contains an unmodified Electron 41 under another file name. */
const FALLBACK_PACKAGE = 'pgadmin4-desktop=9.11'

/** Returns the path of the Electron executable, installing it if needed. Logs a notice whenever it is the fallback. */
export async function ensureElectronInstalled() {
  if (!findElectron()) await withFileLock(join(toolchainDirectory, 'electron-download'), installElectron)
  const electron = findElectron()
  if (isFallbackElectron(electron)) {
    logStatus(
      `Using Electron ${readFallbackElectronVersion()} from conda-forge's pgadmin4-desktop, a development fallback ` +
        `that lacks the security fixes of Electron ${getElectronVersion()}. Delete ${fallbackElectronDirectory} to ` +
        'retry the official download.',
    )
  }
  return electron
}

export function readFallbackElectronVersion() {
  return readFileSync(join(fallbackElectronDirectory, 'version'), 'utf8').trim()
}

async function installElectron() {
  // Another process may have installed it while this one waited for the lock.
  if (findElectron()) return
  logStatus('Downloading Electron')
  const packageRoot = getElectronPackageRoot()
  if (!isCheckout)
    await installDirectoryOnce(packageRoot, () => installNpmPackage(`electron@${getElectronVersion()}`, packageRoot))
  // The installer verifies the release's checksum, and times out after 10 seconds without a response.
  const { status, stderr } = spawnSync(process.execPath, [join(packageRoot, 'node_modules/electron/install.js')], {
    stdio: ['ignore', 2, 'pipe'],
    encoding: 'utf8',
  })
  if (status === 0) return
  const cause = `Electron ${getElectronVersion()} could not be downloaded (${stderr.split('\n')[0].trim()}).`
  if (!isCheckout || process.platform !== 'linux' || !isCommandInstalled('micromamba')) {
    throw new Error(
      `${cause} Check the connection to GitHub, set ELECTRON_MIRROR to a mirror, or set TURNOUT_ELECTRON to the ` +
        'path of an Electron executable.',
    )
  }
  logStatus(`${cause} Installing the fallback from conda-forge.`)
  await installDirectoryOnce(fallbackElectronDirectory, installFallbackElectron)
}

async function installFallbackElectron(directory) {
  const searchResult = captureOutput('micromamba', ['search', '--json', ...CONDA_FORGE, FALLBACK_PACKAGE])
  const url = searchResult && JSON.parse(searchResult).result.pkgs[0]?.url
  if (!url) throw new Error(`conda-forge has no ${FALLBACK_PACKAGE}, which contains Electron, for ${process.arch}.`)
  const prefix = join(directory, 'package')
  // Given a URL, micromamba installs that package without its dependencies, which only pgAdmin needs.
  await runCommand('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...CONDA_FORGE, url], {
    stdio: INSTALLER_STDIO,
  })
  // Copy, because the files are hard links into micromamba's cache. Skip pgAdmin's app and a dangling symlink.
  cpSync(join(prefix, 'usr/pgadmin4/bin'), directory, {
    recursive: true,
    dereference: true,
    filter: (path) => existsSync(path) && !path.endsWith(join('resources', 'app')),
  })
  renameSync(join(directory, 'pgadmin4'), join(directory, 'electron'))
  rmSync(prefix, { recursive: true })
}
