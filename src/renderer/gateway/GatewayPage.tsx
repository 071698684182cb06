import { Eye, EyeOff, RefreshCw } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { NumberSetting } from '../settings/NumberSetting.tsx'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { editSettings, useSettings } from '../state/settings.ts'
import { createSyncedStore } from '../state/synced-store.ts'
import {
  Button,
  Callout,
  Card,
  ConfirmDialog,
  CopyButton,
  FieldRow,
  IconButton,
  Input,
  Page,
  StatusDot,
  Switch,
} from '../ui/index.ts'
import { ClientSetup } from './ClientSetup.tsx'
import { TrafficTable } from './TrafficTable.tsx'

const useGateway = createSyncedStore('gateway', callMain('gateway.get'))

const MASKED_TOKEN = '•'.repeat(24)
const INACTIVE_STATUS_LABELS = { off: 'Off. Nothing can connect.', starting: 'Starting…', failed: 'Not running.' }

export function GatewayPage(): ReactNode {
  const { enabled, port } = useSettings().gateway
  const state = useGateway()
  const [revealed, setRevealed] = useState(false)
  if (!state) return null
  const displayedToken = revealed && state.status === 'on' ? state.token : MASKED_TOKEN
  const status =
    state.status === 'on' ? (
      <span className="flex items-center gap-1.5">
        <StatusDot tone="success" /> Listening on {state.url}
      </span>
    ) : (
      INACTIVE_STATUS_LABELS[state.status]
    )
  return (
    <Page
      title="Gateway"
      description="Gives Claude Code, Codex and other programs Turnout’s routing, privacy screen and fallback."
    >
      <div className="flex flex-col gap-3">
        <Card>
          <FieldRow label="Run the gateway" hint={status}>
            <Switch checked={enabled} onChange={(value) => editSettings({ path: ['gateway', 'enabled'], value })} />
          </FieldRow>
          <NumberSetting
            label="Port"
            hint="Only programs on this computer can connect. 0 takes any free port."
            path={['gateway', 'port']}
            value={port}
            min={0}
          />
          {state.status === 'on' && (
            <TokenRow {...state} displayedToken={displayedToken} revealed={revealed} onReveal={setRevealed} />
          )}
        </Card>
        {state.status === 'failed' && (
          <Callout
            tone="danger"
            title="The gateway can’t start"
            action={
              <Button size="sm" onClick={() => withErrorToast(callMain('gateway.restart'))}>
                Try again
              </Button>
            }
          >
            {state.errorMessage}
          </Callout>
        )}
      </div>
      {state.status === 'on' && (
        <>
          <TrafficTable />
          <ClientSetup url={state.url} token={state.token} displayedToken={displayedToken} />
        </>
      )}
    </Page>
  )
}

interface TokenRowProps {
  token: string
  isPersisted: boolean
  displayedToken: string
  revealed: boolean
  onReveal: (revealed: boolean) => void
}

function TokenRow({ token, isPersisted, displayedToken, revealed, onReveal }: TokenRowProps): ReactNode {
  const [isConfirming, setIsConfirming] = useState(false)
  const regenerateToken = (): void => {
    setIsConfirming(false)
    void withErrorToast(callMain('gateway.regenerateToken'))
  }
  const hint = isPersisted ? (
    'Clients send it as their API key. It is kept in the keychain.'
  ) : (
    <span className="text-warning">No keychain is available, so this token lasts until you quit.</span>
  )
  return (
    <FieldRow label="Token" hint={hint}>
      <div className="flex items-center gap-1">
        <Input readOnly value={displayedToken} className="mr-1 w-24 lg:w-52 font-mono text-xs" />
        <IconButton
          size="sm"
          icon={revealed ? EyeOff : Eye}
          label={revealed ? 'Hide token' : 'Show token'}
          onClick={() => onReveal(!revealed)}
        />
        <CopyButton text={token} label="Copy token" />
        <IconButton size="sm" icon={RefreshCw} label="Regenerate token" onClick={() => setIsConfirming(true)} />
      </div>
      {isConfirming && (
        <ConfirmDialog
          title="Regenerate the token?"
          description="Calls in progress end, and every client needs the new token."
          confirmLabel="Regenerate"
          onConfirm={regenerateToken}
          onClose={() => setIsConfirming(false)}
        />
      )}
    </FieldRow>
  )
}
