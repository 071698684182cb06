import { Pencil, RefreshCw, Trash } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { McpServerState } from '../../shared/chat/mcp.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { Card, Collapsible, ConfirmDialog, formatCount, IconButton, StatusDot, Switch } from '../ui/index.ts'
import { ScrollArea } from '../ui/ScrollArea.tsx'
import { formatCommandLine } from './command-line.ts'
import { McpServerDialog } from './McpServerDialog.tsx'

const STATUS_DISPLAY = {
  off: { tone: 'neutral', label: 'Off' },
  idle: { tone: 'neutral', label: 'Not started' },
  connecting: { tone: 'neutral', label: 'Starting' },
  ready: { tone: 'success', label: 'Connected' },
  failed: { tone: 'danger', label: 'Failed' },
} as const

export function McpServerCard({ server }: { server: McpServerState }): ReactNode {
  const { name, settings, status, error, tools } = server
  const [dialog, setDialog] = useState<'edit' | 'remove' | null>(null)
  const closeDialog = (): void => setDialog(null)
  return (
    <Card role="group" aria-label={`Server ${name}`}>
      <div className="flex items-center gap-2 px-4 py-2.5">
        <h3 className="max-w-60 truncate font-medium">{name}</h3>
        <span className="min-w-0 flex-1 truncate text-faint">{settings.url ?? formatCommandLine(settings)}</span>
        <StatusDot tone={STATUS_DISPLAY[status].tone} pulse={status === 'connecting'} />
        <span className="mr-1 text-soft">{STATUS_DISPLAY[status].label}</span>
        <span className="flex">
          {settings.enabled && (
            <IconButton
              icon={RefreshCw}
              size="sm"
              label={`Reconnect ${name}`}
              onClick={() => withErrorToast(callMain('mcp.reconnect', { name }))}
            />
          )}
          <IconButton icon={Pencil} size="sm" label={`Edit ${name}`} onClick={() => setDialog('edit')} />
          <IconButton icon={Trash} size="sm" label={`Remove ${name}`} onClick={() => setDialog('remove')} />
        </span>
        <Switch
          label={`Use ${name}`}
          checked={settings.enabled}
          onChange={(enabled) => withErrorToast(callMain('mcp.toggle', { name, enabled }))}
        />
      </div>
      {error && <p className="wrap-anywhere whitespace-pre-line px-4 py-2.5 text-soft">{error}</p>}
      {status === 'ready' && (
        <div className="px-4 py-2.5">
          <Collapsible summary={formatCount(tools.length, 'tool')}>
            <ScrollArea className="max-h-72">
              <ul className="space-y-1.5">
                {tools.map((tool) => (
                  <li key={tool.name} className="wrap-anywhere line-clamp-2" title={tool.description}>
                    <span className="mr-2 font-mono text-ink text-xs">{tool.name}</span>
                    {tool.description}
                  </li>
                ))}
              </ul>
            </ScrollArea>
          </Collapsible>
        </div>
      )}
      {dialog === 'edit' && <McpServerDialog server={server} onClose={closeDialog} />}
      {dialog === 'remove' && (
        <ConfirmDialog
          title={`Remove ${name}?`}
          description="Turnout disconnects from it and forgets its secrets."
          onClose={closeDialog}
          confirmLabel="Remove"
          onConfirm={() => withErrorToast(callMain('mcp.remove', { name }))}
        />
      )}
    </Card>
  )
}
