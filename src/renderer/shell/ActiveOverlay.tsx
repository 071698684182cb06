import type { ComponentType, ReactNode } from 'react'
import { CommandPalette } from '../palette/CommandPalette.tsx'
import { SearchDialog } from '../search/SearchDialog.tsx'
import { type OverlayName, showOverlay, useOverlay } from './app-command-handlers.ts'
import { RenameDialog } from './RenameDialog.tsx'
import { ShortcutsDialog } from './ShortcutsDialog.tsx'

/** Not lazy-loaded: keystrokes directly after the shortcut would reach the composer, and Enter would send them. */
const OVERLAY_COMPONENTS: Record<OverlayName, ComponentType<{ onClose: () => void }>> = {
  palette: CommandPalette,
  search: SearchDialog,
  shortcuts: ShortcutsDialog,
  rename: RenameDialog,
}

export function ActiveOverlay(): ReactNode {
  const overlay = useOverlay()
  const Component = overlay && OVERLAY_COMPONENTS[overlay]
  return Component && <Component onClose={() => showOverlay(null)} />
}
