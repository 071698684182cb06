import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { INSTALLER_STDIO, logStatus, runCommand } from './commands.js'
import { withFileLock } from './install-lock.js'
import { projectRoot, toolchainDirectory } from './locate.js'

function runNpm(args, cwd) {
  // Override the options that an outer `npm install -g` or `npm pack --dry-run` exports in the environment.
  const localOptions = ['--prefix=.', '--global=false', '--dry-run=false', '--ignore-scripts']
  const npmArgs = [...args, ...localOptions, '--no-audit', '--no-fund', '--no-update-notifier', '--loglevel=error']
  const options = { cwd, stdio: INSTALLER_STDIO }
  const npmCliPath = process.env.npm_execpath
  if (npmCliPath?.endsWith('npm-cli.js')) return runCommand(process.execPath, [npmCliPath, ...npmArgs], options)
  return runCommand('npm', npmArgs, { ...options, shell: process.platform === 'win32' })
}

/** Creates `directory` as a project whose only dependency is `packageSpec`. */
export function installNpmPackage(packageSpec, directory) {
  mkdirSync(directory, { recursive: true })
  writeFileSync(join(directory, 'package.json'), '{}')
  return runNpm(['install', '--no-bin-links', packageSpec], directory)
}

/** Installs the project's dependencies unless node_modules was installed from the current lock file. */
export async function ensureDependenciesInstalled() {
  const stampFile = join(projectRoot, 'node_modules', '.turnout-installed')
  const expectedHash = createHash('sha256')
    .update(readFileSync(join(projectRoot, 'package-lock.json')))
    .update(process.platform + process.arch)
    .digest('hex')
  await withFileLock(join(toolchainDirectory, 'dependencies'), async () => {
    if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === expectedHash) return
    logStatus('Installing the npm dependencies')
    // npm writes this file last, so without it the tree may be incomplete and needs a clean install.
    const hiddenLockFile = join(projectRoot, 'node_modules', '.package-lock.json')
    const command = existsSync(hiddenLockFile) ? ['install', '--no-save'] : ['ci']
    for (const file of [stampFile, hiddenLockFile]) rmSync(file, { force: true })
    await runNpm([...command, '--include=dev', '--include=optional'], projectRoot)
    writeFileSync(stampFile, expectedHash)
  })
}
