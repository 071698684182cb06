import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { app, type BrowserWindow, type Rectangle, screen } from 'electron'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'

const SAVE_DEBOUNCE_MS = 500

const windowStateSchema = z.object({
  bounds: z.object({ x: z.int(), y: z.int(), width: z.int().positive(), height: z.int().positive() }),
  maximized: z.boolean(),
  zoom: z.number().min(-8).max(9),
})
type WindowState = z.infer<typeof windowStateSchema>

const getStateFilePath = (): string => join(app.getPath('userData'), 'state.json')

/**
 * Clamps `bounds` to the work area of the display with the largest overlap, or of the nearest display if none overlaps.
 */
function clampToDisplay(bounds: Rectangle): Rectangle {
  const area = screen.getDisplayMatching(bounds).workArea
  const width = Math.min(bounds.width, area.width)
  const height = Math.min(bounds.height, area.height)
  const x = Math.max(area.x, Math.min(bounds.x, area.x + area.width - width))
  const y = Math.max(area.y, Math.min(bounds.y, area.y + area.height - height))
  return { x, y, width, height }
}

/** Returns `null` if the state file is missing or invalid. */
export function readWindowState(): WindowState | null {
  try {
    const state = windowStateSchema.parse(JSON.parse(readFileSync(getStateFilePath(), 'utf8')))
    return { ...state, bounds: clampToDisplay(state.bounds) }
  } catch {
    return null
  }
}

export function persistWindowState(window: BrowserWindow): void {
  let timer: NodeJS.Timeout | undefined
  const saveState = (): void => {
    clearTimeout(timer)
    if (window.isDestroyed()) return
    const state: WindowState = {
      bounds: window.getNormalBounds(),
      maximized: window.isMaximized(),
      zoom: window.webContents.getZoomLevel(),
    }
    try {
      writeFileAtomic.sync(getStateFilePath(), JSON.stringify(state), { fsync: false })
    } catch {
      // Ignore write errors, such as a full disk, so that the window can still close.
    }
  }
  const scheduleSave = (): void => {
    clearTimeout(timer)
    timer = setTimeout(saveState, SAVE_DEBOUNCE_MS)
  }
  window.on('move', scheduleSave).on('resize', scheduleSave).on('close', saveState)
}
