import { Plus, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { parseArgsStringToArgv } from 'string-argv'
import type { McpServerState } from '../../shared/chat/mcp.ts'
import { callMain } from '../state/ipc.ts'
import { Button, Field, IconButton, Input, SegmentedControl } from '../ui/index.ts'
import { SaveDialog } from '../ui/SaveDialog.tsx'
import { formatCommandLine } from './command-line.ts'
import { MCP_PERMISSIONS_WARNING, warnIfSecretsNotPersisted } from './mcp-warnings.ts'

interface SecretRow {
  id: string
  name: string
  value: string
  saved: boolean
}

const TRANSPORT_LABELS = {
  command: { label: 'Command', example: 'uvx mcp-server-time', secret: 'variable', secretExample: 'API_KEY' },
  url: { label: 'Address', example: 'https://example.org/mcp', secret: 'header', secretExample: 'Authorization' },
}

function createSecretRow(name = ''): SecretRow {
  return { id: crypto.randomUUID(), name, value: '', saved: name !== '' }
}

export function McpServerDialog({ server, onClose }: { server?: McpServerState; onClose: () => void }): ReactNode {
  const existingSettings = server?.settings
  const [name, setName] = useState(server?.name ?? '')
  const [kind, setKind] = useState<keyof typeof TRANSPORT_LABELS>(existingSettings?.url ? 'url' : 'command')
  const [target, setTarget] = useState(
    existingSettings ? (existingSettings.url ?? formatCommandLine(existingSettings)) : '',
  )
  const [secrets, setSecrets] = useState(() =>
    ((existingSettings?.url ? existingSettings.headers : existingSettings?.env) ?? []).map((key) =>
      createSecretRow(key),
    ),
  )
  const labels = TRANSPORT_LABELS[kind]
  const updateSecret = (id: string, changes: Partial<SecretRow>): void =>
    setSecrets(secrets.map((row) => (row.id === id ? { ...row, ...changes } : row)))

  function saveServer(): Promise<void> {
    const values = Object.fromEntries(
      secrets.filter((row) => row.name || row.value).map((row) => [row.name.trim(), row.value.trim()]),
    )
    const isCommandUnchanged = existingSettings?.command && target === formatCommandLine(existingSettings)
    const [command, ...args] = isCommandUnchanged
      ? [existingSettings.command ?? '', ...existingSettings.args]
      : parseArgsStringToArgv(target)
    const transportSettings =
      kind === 'url'
        ? { url: target.trim(), headers: values }
        : { command, args, cwd: existingSettings?.cwd, env: values }
    return callMain('mcp.save', {
      draft: { name: name.trim(), enabled: existingSettings?.enabled, ...transportSettings },
      editing: Boolean(server),
    }).then(warnIfSecretsNotPersisted)
  }

  return (
    <SaveDialog
      title={server ? `Edit ${server.name}` : 'Add an MCP server'}
      wide
      description={MCP_PERMISSIONS_WARNING}
      buttonLabel={server ? 'Save' : 'Add and start'}
      canSave={Boolean(name.trim() && target.trim())}
      onSave={saveServer}
      onClose={onClose}
    >
      {!server && (
        <Field label="Name">
          <Input value={name} placeholder="time" onChange={(event) => setName(event.target.value)} />
        </Field>
      )}
      <SegmentedControl
        label="Kind of server"
        value={kind}
        onChange={setKind}
        options={[
          { value: 'command', label: 'On this computer' },
          { value: 'url', label: 'Over HTTP' },
        ]}
      />
      <Field label={labels.label} hint={`Put keys in a ${labels.secret}, whose value goes to the keychain.`}>
        <Input
          className="font-mono text-xs"
          placeholder={labels.example}
          value={target}
          onChange={(event) => setTarget(event.target.value)}
        />
      </Field>
      {secrets.map((row, index) => (
        <div key={row.id} className="-mb-2 flex items-center gap-2">
          <Input
            autoFocus={!row.saved}
            aria-label={`Name of ${labels.secret} ${index + 1}`}
            className="flex-1 font-mono text-xs"
            placeholder={labels.secretExample}
            value={row.name}
            onChange={(event) => updateSecret(row.id, { name: event.target.value, saved: false })}
          />
          <Input
            aria-label={`Value of ${labels.secret} ${index + 1}`}
            type="password"
            className="flex-1"
            placeholder={row.saved ? 'Unchanged' : 'Value'}
            value={row.value}
            onChange={(event) => updateSecret(row.id, { value: event.target.value })}
          />
          <IconButton
            icon={X}
            label={`Remove ${labels.secret} ${index + 1}`}
            onClick={() => setSecrets(secrets.filter((other) => other !== row))}
          />
        </div>
      ))}
      <Button size="sm" icon={Plus} className="self-start" onClick={() => setSecrets([...secrets, createSecretRow()])}>
        Add {labels.secret}
      </Button>
    </SaveDialog>
  )
}
