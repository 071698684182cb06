import { type ReactNode, useState } from 'react'
import {
  formatClientSetup,
  GATEWAY_CLIENTS,
  type GatewayClient,
  getLargestContextWindow,
} from '../../shared/gateway/client-setup.ts'
import { getEnabledTiers } from '../../shared/settings/settings.ts'
import { useEndpointRegistry } from '../state/endpoint-registry.ts'
import { useSettings } from '../state/settings.ts'
import { Card, CopyButton, formatNumber, Section, SegmentedControl, Select } from '../ui/index.ts'

const CLIENT_OPTIONS = Object.entries(GATEWAY_CLIENTS).map(([value, label]) => ({
  value: value as GatewayClient,
  label,
}))

export function ClientSetup({
  url,
  token,
  displayedToken,
}: Record<'url' | 'token' | 'displayedToken', string>): ReactNode {
  const settings = useSettings()
  const contextWindow = useEndpointRegistry(
    (registry) => registry && getLargestContextWindow(registry, getEnabledTiers(settings)),
  )
  const [client, setClient] = useState<GatewayClient>('claude')
  const [selectedRoute, setSelectedRoute] = useState('auto')
  const route = Object.hasOwn(settings.routes, selectedRoute) ? selectedRoute : 'auto'
  const shell = window.turnout.platform === 'win32' ? 'powershell' : 'posix'
  const buildClientConfig = (secret: string): string =>
    formatClientSetup(client, { url, token: secret, route, window: contextWindow, shell })
  const routeOptions = Object.keys(settings.routes).map((value) => ({ value, label: value }))
  return (
    <Section
      title="Connect a client"
      description={
        contextWindow
          ? `Agents are told of your largest context window, ${formatNumber(contextWindow)} tokens.`
          : 'No model’s context window is known yet, so agents will assume their own.'
      }
    >
      <div className="flex flex-wrap items-center justify-between gap-2">
        <SegmentedControl
          label="Client"
          className="*:whitespace-nowrap max-lg:*:px-1.5"
          value={client}
          options={CLIENT_OPTIONS}
          onChange={setClient}
        />
        <div className="flex items-center gap-2">
          <span className="text-faint">Route</span>
          <Select label="Route" className="w-36" value={route} options={routeOptions} onChange={setSelectedRoute} />
        </div>
      </div>
      <Card className="flex items-start gap-2 divide-y-0 py-2 pr-2 pl-4">
        <pre className="wrap-anywhere min-w-0 flex-1 select-text whitespace-pre-wrap py-1 font-mono text-xs leading-5">
          {buildClientConfig(displayedToken)}
        </pre>
        <CopyButton text={buildClientConfig(token)} label="Copy set-up" />
      </Card>
    </Section>
  )
}
