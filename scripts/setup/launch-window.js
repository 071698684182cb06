import { runWithInheritedStdio } from './commands.js'
import { ensureElectronInstalled } from './electron.js'
import { ensureDisplayPackagesInstalled } from './linux.js'
import { getElectronEnv, hasDisplay, projectRoot, sandboxFlags } from './locate.js'

/** Runs the built app in Electron, which is installed first if it is missing. Resolves to its exit code. */
export async function launchWindow() {
  if (!hasDisplay()) throw new Error('There is no display to open the window on. "turnout --help" lists the commands.')
  const electron = await ensureElectronInstalled()
  await ensureDisplayPackagesInstalled(electron)
  const flags = process.env.TURNOUT_WINDOW_FLAGS?.match(/\S+/g) ?? []
  return runWithInheritedStdio(electron, [...sandboxFlags, ...flags, projectRoot], { env: getElectronEnv() })
}
