import { type ReactNode, useState } from 'react'
import { callMain } from '../state/ipc.ts'
import { Field, Textarea } from '../ui/index.ts'
import { SaveDialog } from '../ui/SaveDialog.tsx'
import { MCP_PERMISSIONS_WARNING, warnIfSecretsNotPersisted } from './mcp-warnings.ts'

const EXAMPLE_CONFIG = JSON.stringify({ mcpServers: { time: { command: 'uvx', args: ['mcp-server-time'] } } }, null, 2)

export function McpPasteDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [text, setText] = useState('')
  return (
    <SaveDialog
      wide
      title="Paste MCP servers"
      description={MCP_PERMISSIONS_WARNING}
      buttonLabel="Add and start"
      canSave={text.trim() !== ''}
      onSave={() => callMain('mcp.paste', { text }).then(warnIfSecretsNotPersisted)}
      onClose={onClose}
    >
      <Field label="JSON" hint="The values under env and headers go to the keychain.">
        <Textarea
          className="font-mono text-xs"
          spellCheck={false}
          placeholder={EXAMPLE_CONFIG}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </Field>
    </SaveDialog>
  )
}
