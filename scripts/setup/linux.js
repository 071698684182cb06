/** Installs the libraries, fonts and display that Electron needs, which Linux servers and containers lack. */
import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { captureOutput, isCommandInstalled, logStatus, runCommand } from './commands.js'
import { getElectronEnv, hasDisplay, sandboxFlags } from './locate.js'

/** Newer Debian and Ubuntu renamed some libraries; `apt-get satisfy` takes the first name that exists. */
const LIBRARIES = ['libgtk-3-0t64 | libgtk-3-0', 'libasound2t64 | libasound2', 'libnss3', 'libgbm1']
const FONTS = ['fontconfig', 'fonts-dejavu-core', 'fonts-noto-color-emoji']

function runAsRoot(command, args) {
  return process.getuid() === 0 ? runCommand(command, args) : runCommand('sudo', [command, ...args])
}

function listMissingLibraries(electron) {
  return captureOutput('ldd', [electron])?.match(/\S+(?= => not found)/g) ?? []
}

export async function ensureDisplayPackagesInstalled(electron) {
  if (process.platform !== 'linux') return
  const libraries = listMissingLibraries(electron)
  const requirements = [
    libraries.length > 0 && { description: libraries.join(', '), packages: LIBRARIES },
    !captureOutput('fc-list', []) && { description: 'fonts', packages: FONTS },
    !hasDisplay() && !isCommandInstalled('Xvfb') && { description: 'Xvfb', packages: ['xvfb'] },
  ].filter(Boolean)
  if (requirements.length > 0) await installSystemPackages(requirements)
  await ensureSandboxUsable(electron)
}

async function installSystemPackages(requirements) {
  const cause = `The window needs ${requirements.map((requirement) => requirement.description).join(', ')}.`
  const advice = "Install them with this system's package manager and try again."
  if (!isCommandInstalled('apt-get')) throw new Error(`${cause} ${advice}`)
  logStatus(`${cause} Installing with apt.`)
  const apt = ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', '--yes', '-o', 'DPkg::Lock::Timeout=120']
  try {
    // Ignore a failed update: one unreachable apt source fails it even if the others have the packages.
    await runAsRoot('env', [...apt, 'update']).catch((error) => {
      if (error.interrupted) throw error
    })
    await runAsRoot('env', [
      ...apt,
      'satisfy',
      '--no-install-recommends',
      ...requirements.flatMap((requirement) => requirement.packages),
    ])
  } catch (error) {
    throw new Error(`${error.message}\n${cause} ${advice}`)
  }
}

/**
 * Chromium sandboxes its pages with user namespaces, which Ubuntu 24.04 and most containers deny to ordinary users.
 * Its alternative is a helper program that must be setuid root, as it is in an installed Chrome.
 */
async function ensureSandboxUsable(electron) {
  const helper = join(dirname(electron), 'chrome-sandbox')
  const stats = statSync(helper, { throwIfNoEntry: false })
  if (!stats || sandboxFlags.length > 0 || (stats.uid === 0 && stats.mode & 0o4000)) return
  if (!isCommandInstalled('unshare') || captureOutput('unshare', ['--user', '--map-root-user', 'true']) !== undefined)
    return
  const cause = "This system denies user namespaces, so Chromium's sandbox needs its helper to be setuid root."
  logStatus(`${cause} Asking sudo to change ${helper}`)
  try {
    await runAsRoot('chown', ['root:root', helper])
    await runAsRoot('chmod', ['4755', helper])
  } catch {
    throw new Error(`${cause} Have an administrator run:\n  chown root:root "${helper}" && chmod 4755 "${helper}"`)
  }
}

/** Calls `operation` with the environment variables of the real display, or of a temporary Xvfb display. */
export async function withDisplay(operation) {
  if (hasDisplay()) return operation(getElectronEnv())
  const directory = mkdtempSync(join(tmpdir(), 'turnout-display-'))
  const authority = join(directory, 'authority')
  // A wildcard Xauthority entry with a random cookie, so that only this user can connect to the display.
  const entry = Buffer.from('\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10', 'latin1')
  writeFileSync(authority, Buffer.concat([entry, randomBytes(16)]))
  // xvfb-run is not used because it leaves Xvfb and the app running when it receives a signal.
  const args = ['-displayfd', '3', '-auth', authority, '-nolisten', 'tcp', '-noreset', '-screen', '0', '1920x1200x24']
  const server = spawn('Xvfb', args, { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] })
  try {
    const displayNumber = await new Promise((resolve, reject) => {
      server.stdio[3].on('data', (data) => resolve(Number.parseInt(data, 10)))
      server.on('error', reject)
      server.on('exit', (code) => reject(new Error(`The virtual display did not start: Xvfb exited with ${code}.`)))
    })
    return await operation({ ...getElectronEnv(), DISPLAY: `:${displayNumber}`, XAUTHORITY: authority })
  } finally {
    server.kill()
    rmSync(directory, { recursive: true })
  }
}
