import type { ReactNode } from 'react'
import { APP_COMMANDS, type AppCommand } from '../../shared/ipc/app-commands.ts'
import { ALLOW_ONCE_ACCELERATOR } from '../chat/composer/submit-action.ts'
import { Dialog } from '../ui/index.ts'
import { formatAccelerator } from './accelerators.ts'

const SHORTCUTS: AppCommand[] = [
  ...Object.values(APP_COMMANDS),
  { label: 'Send', keys: 'Enter' },
  { label: 'New line', keys: 'Shift+Enter' },
  { label: 'Edit last message', keys: '↑' },
  { label: 'Scroll the messages', keys: 'PgUp / PgDn' },
  { label: 'Allow a tool call once', keys: ALLOW_ONCE_ACCELERATOR },
  { label: 'Stop the reply, or close', keys: 'Esc' },
  { label: 'Zoom in', keys: 'CmdOrCtrl+=' },
  { label: 'Zoom out', keys: 'CmdOrCtrl+-' },
  { label: 'Actual size', keys: 'CmdOrCtrl+0' },
]

export function ShortcutsDialog({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog wide title="Keyboard shortcuts" onClose={onClose}>
      <dl className="columns-2 gap-8">
        {SHORTCUTS.map(
          ({ label, keys }) =>
            keys && (
              <div key={label} className="flex h-8 break-inside-avoid items-center justify-between gap-3">
                <dt className="truncate">{label}</dt>
                <dd className="shrink-0">
                  <kbd className="rounded border bg-wash px-1.5 py-0.5 font-sans text-soft text-xs">
                    {formatAccelerator(keys)}
                  </kbd>
                </dd>
              </div>
            ),
        )}
      </dl>
    </Dialog>
  )
}
