import { fileURLToPath } from 'node:url'
import { app, BrowserWindow, dialog, nativeTheme } from 'electron'
import { registerContextMenu } from './context-menu.ts'
import { APP_URL } from './security.ts'
import { persistWindowState, readWindowState } from './window-state.ts'

/**
 * Number of renderer crashes within `CRASH_COUNT_PERIOD_MS` at which automatic reloading stops, because the displayed
 * content is the likely cause.
 */
const MAX_CRASHES = 3
const CRASH_COUNT_PERIOD_MS = 60_000

const getBackgroundColor = (): string => (nativeTheme.shouldUseDarkColors ? '#0e0f11' : '#f4f4f5')

/** Focuses the main window, or creates it if none exists. */
export function showWindow(preloadPath: string): void {
  const [existingWindow] = BrowserWindow.getAllWindows()
  if (existingWindow) {
    if (existingWindow.isMinimized()) existingWindow.restore()
    existingWindow.focus()
    return
  }
  openWindow(preloadPath)
}

function openWindow(preloadPath: string): void {
  const state = readWindowState()
  const window = new BrowserWindow({
    title: 'Turnout',
    icon: fileURLToPath(new URL('../../../resources/window-icon.png', import.meta.url)),
    width: 1180,
    height: 800,
    ...state?.bounds,
    minWidth: 760,
    minHeight: 520,
    backgroundColor: getBackgroundColor(),
    titleBarStyle: process.platform === 'darwin' ? 'hiddenInset' : 'default',
    trafficLightPosition: { x: 16, y: 23 },
    autoHideMenuBar: true,
    webPreferences: { preload: preloadPath, sandbox: true, contextIsolation: true, nodeIntegration: false },
  })
  registerContextMenu(window)
  const updateBackgroundColor = (): void => window.setBackgroundColor(getBackgroundColor())
  nativeTheme.on('updated', updateBackgroundColor)
  window.once('closed', () => nativeTheme.off('updated', updateBackgroundColor))
  if (state?.maximized) window.maximize()
  if (state) window.webContents.once('did-navigate', () => window.webContents.setZoomLevel(state.zoom))
  persistWindowState(window)
  reloadAfterCrashes(window, () => openWindow(preloadPath))
  void window.loadURL(APP_URL)
}

/**
 * Reloads the renderer after a crash. Navigation state is in session storage, which survives a reload; `openNewWindow`
 * resets it after `MAX_CRASHES` crashes.
 */
function reloadAfterCrashes(window: BrowserWindow, openNewWindow: () => void): void {
  let crashTimestamps: number[] = []
  window.webContents.on('render-process-gone', async (_event, { reason }) => {
    if (reason === 'clean-exit' || window.isDestroyed()) return
    crashTimestamps = [
      ...crashTimestamps.filter((timestamp) => Date.now() - timestamp < CRASH_COUNT_PERIOD_MS),
      Date.now(),
    ]
    if (crashTimestamps.length < MAX_CRASHES) {
      // Defer the reload: Chromium is still terminating the old renderer process during this event.
      setImmediate(() => window.isDestroyed() || window.webContents.reload())
      return
    }
    const { response } = await dialog.showMessageBox(window, {
      type: 'error',
      message: 'The window keeps crashing',
      detail: `Your conversations are safe. The last cause was “${reason}”.`,
      buttons: ['Open a New Conversation', 'Quit'],
      cancelId: 1,
    })
    if (response === 1) return app.quit()
    openNewWindow()
    window.destroy()
  })
}
