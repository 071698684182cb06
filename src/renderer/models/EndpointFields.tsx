import type { ReactNode } from 'react'
import type { ConnectionReport, ModelInfo } from '../../shared/endpoints/endpoint-state.ts'
import { TIERS, type Tier, type Zone } from '../../shared/endpoints/models.ts'
import {
  Callout,
  Card,
  Field,
  FieldRow,
  formatCode,
  formatCount,
  formatNumber,
  Input,
  RadioGroup,
  Select,
  type SelectOption,
  Switch,
} from '../ui/index.ts'

const CONNECTION_ERROR_TITLES: Partial<Record<NonNullable<ConnectionReport['error']>['cause'], string>> = {
  address: 'Not an address',
  dns: 'Name not found',
  refused: 'Connection refused',
  timeout: 'No answer',
  no_route: 'Out of reach',
  tls: 'Secure connection failed',
  auth: 'Key not accepted',
  missing_model: 'Model not found',
  busy: 'Server busy',
  no_tools: 'Connected, but without tools',
}

/** Renders the command-line flags in `text` as non-wrapping code, so that they can be copied intact. */
export function DiagnosticText({ text }: { text: string }): ReactNode {
  return text.split(/(?<=\s)(--[a-z][\w-]+)/).map((part, index) =>
    index % 2 ? (
      <code key={part} className="whitespace-nowrap font-mono text-xs">
        {part}
      </code>
    ) : (
      part
    ),
  )
}

export function ConnectionTestResult({ report: { error, address, server } }: { report: ConnectionReport }): ReactNode {
  if (error) {
    return (
      <Callout
        tone={error.cause === 'no_tools' ? 'warning' : 'danger'}
        title={CONNECTION_ERROR_TITLES[error.cause] ?? 'The test failed'}
      >
        <DiagnosticText text={error.message} />
      </Callout>
    )
  }
  return (
    <Callout tone="success" title="Connected">
      {server?.software ?? 'The server'} at {address?.url} has {formatCount(server?.models.length ?? 0, 'model')}
      {server?.repliedModel && `, and “${server.repliedModel}” replied${server.tools ? ' and called a tool' : ''}`}.
    </Callout>
  )
}

interface ModelTierFieldsProps {
  models: ModelInfo[]
  model: string
  tier: Tier
  onModelChange: (model: string) => void
  onTierChange: (tier: Tier) => void
}

export function ModelTierFields({ models, model, tier, onModelChange, onTierChange }: ModelTierFieldsProps): ReactNode {
  const options = models.map(({ name, window: contextWindow, cloud }) => ({
    value: name,
    label: name,
    hint: cloud ? 'Runs in the cloud' : contextWindow ? `${formatNumber(contextWindow)} tokens of context` : undefined,
  }))
  return (
    <div className="grid grid-cols-[1fr_9rem] gap-3">
      <Field label="Model" hint={model && `It goes first in the ${tier} tier.`}>
        {options.length > 0 ? (
          <Select value={model} options={options} onChange={onModelChange} placeholder="Leave the tiers as they are" />
        ) : (
          <Input value={model} placeholder="The model’s name" onChange={(event) => onModelChange(event.target.value)} />
        )}
      </Field>
      <Field label="Tier">
        <Select
          value={tier}
          options={TIERS.map((value) => ({ value, label: formatCode(value) }))}
          onChange={onTierChange}
          disabled={!model}
        />
      </Field>
    </div>
  )
}

const ZONE_OPTIONS: SelectOption<Zone>[] = [
  { value: 'device', label: 'Device', hint: 'This computer itself, not a tunnel or proxy' },
  { value: 'campus', label: 'Campus', hint: 'Your machine, or your organisation’s' },
  { value: 'cloud', label: 'Cloud', hint: 'A service that someone else runs' },
]

interface ZoneSelectorProps {
  zone: Zone | ''
  allowDeviceZone: boolean
  network: NonNullable<ConnectionReport['address']>['network'] | 'untested'
  confirmed: boolean
  onZoneChange: (zone: Zone) => void
  onConfirm: (confirmed: boolean) => void
}

export function ZoneSelector({
  zone,
  allowDeviceZone,
  network,
  confirmed,
  onZoneChange,
  onConfirm,
}: ZoneSelectorProps): ReactNode {
  const isCampus = zone === 'campus'
  return (
    <div className="flex flex-col gap-1.5">
      <p className="font-medium">Where it runs</p>
      <RadioGroup
        label="Where it runs"
        className="auto-cols-fr grid-flow-col"
        value={zone}
        options={ZONE_OPTIONS.filter(({ value }) => allowDeviceZone || value !== 'device')}
        onChange={onZoneChange}
      />
      {isCampus && (network === 'unconfirmed' || network === 'untested') && (
        <Card>
          <FieldRow
            label="On this network, that address is my machine"
            hint="Without TLS, anyone could answer to it elsewhere. On a network that you haven’t confirmed, it counts as cloud."
          >
            <Switch checked={confirmed} onChange={onConfirm} />
          </FieldRow>
        </Card>
      )}
      {isCampus && network === 'unknown' && (
        <Callout tone="warning">
          Turnout can’t tell this network from others, so the server counts as cloud here. It counts as campus over
          https or through an SSH tunnel.
        </Callout>
      )}
    </div>
  )
}
