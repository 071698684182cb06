import { accessSync, constants, mkdirSync, mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { dialog, app as electron, Menu } from 'electron'
import { z } from 'zod'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { type DataPaths, resolveDataPaths } from '../platform/data-paths.ts'
import { onTerminationSignal } from '../platform/termination-signals.ts'
import { createDataDirectory } from '../store/data-directory.ts'
import { isDiskFull } from '../store/store-error.ts'
import { listenForRequests } from './ipc.ts'
import { restrictWebContents, serveRendererFiles } from './security.ts'
import { showWindow } from './window.ts'

/** The services start after this delay even if the renderer has failed to load. */
const STARTUP_FILES_TIMEOUT_MS = 1000
/** Time for Electron to write a response body to the renderer, which requires a free main thread. */
const RESPONSE_FLUSH_DELAY_MS = 3

const buildDirectory = join(import.meta.dirname, '..')
const showMainWindow = (): void => showWindow(join(buildDirectory, 'preload', 'index.cjs'))

/**
 * Returns Chromium's `userData` directory. Falls back to a temporary directory if the data directory is not writable,
 * because Chromium would fail to start and could not display the error.
 */
function ensureUserDataDirectory(dataPaths: DataPaths): string {
  const directory = join(dataPaths.directory, 'window')
  try {
    createDataDirectory(dataPaths)
    mkdirSync(directory, { recursive: true })
    accessSync(directory, constants.W_OK)
    return directory
  } catch {
    return mkdtempSync(join(tmpdir(), 'turnout-window-'))
  }
}

async function startDesktopApp(): Promise<void> {
  // Disable Zod's JIT: most schemas are parsed once at startup, so compilation costs more time than it saves.
  z.config({ jitless: true })
  const dataPaths = resolveDataPaths()
  electron.setName('Turnout')
  // The single-instance lock is stored in `userData`, so there is one instance per data directory.
  electron.setPath('userData', ensureUserDataDirectory(dataPaths))
  // On a full disk, acquiring the lock can fail even though no other instance is running.
  if (!electron.requestSingleInstanceLock() && !isDiskFull(dataPaths.directory)) return electron.quit()
  restrictWebContents()
  // Prevent Electron from building the default menu, which `installMenu` replaces.
  Menu.setApplicationMenu(null)
  await electron.whenReady()
  // An atomic write registers and then resets handlers for these signals, which removes Electron's default handlers.
  onTerminationSignal(() => electron.quit())
  listenForRequests()
  const startupFilesRequested = serveRendererFiles(join(buildDirectory, 'renderer'))
  showMainWindow()
  // `protocol.handle` needs Node's fetch implementation, which is slow to load. Load it and the services' code while
  // the renderer process starts.
  Response.error()
  const { initializeApp } = await import('./initialize-app.ts')
  // Starting the services blocks this thread, so serve the renderer's script first: both then load in parallel.
  await Promise.race([startupFilesRequested, sleep(STARTUP_FILES_TIMEOUT_MS)])
  await sleep(RESPONSE_FLUSH_DELAY_MS)
  initializeApp(dataPaths, showMainWindow)
  electron.on('second-instance', showMainWindow)
  electron.on('activate', showMainWindow)
  electron.on('window-all-closed', () => {
    if (process.platform !== 'darwin') electron.quit()
  })
}

startDesktopApp().catch((error) => {
  dialog.showErrorBox("Turnout can't start", getErrorMessage(error))
  electron.exit(1)
})
