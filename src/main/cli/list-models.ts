import type { EndpointState } from '../../shared/endpoints/endpoint-state.ts'
import { isSameModel } from '../../shared/endpoints/model-setup.ts'
import { TIERS, type Tier } from '../../shared/endpoints/models.ts'
import { formatBytes } from '../../shared/util/format.ts'
import type { EndpointRegistry } from '../endpoints/endpoint-registry.ts'
import { requireValidSettings } from './startup.ts'
import { logStatus, printJson, printOutput } from './terminal.ts'
import { withApp } from './with-app.ts'

interface ModelRow {
  id: string
  endpoint: string
  name: string
  zone: string
  tiers: Tier[]
  size: number | null
  quantisation: string | null
  window: number | null
  capabilities: string[]
  /** Null if the server does not report which models are loaded. */
  loaded: boolean | null
}

async function buildModelRows(
  registry: EndpointRegistry,
  { name: endpoint, zone, models }: EndpointState,
): Promise<ModelRow[]> {
  const loadedModels = await registry
    .getEndpoint(endpoint)
    ?.listLoadedModels()
    .catch(() => null)
  return models.map(({ name, cloud, size, quantisation = null, window, capabilities = [] }) => ({
    id: `${endpoint}/${name}`,
    endpoint,
    name,
    zone: cloud ? 'cloud' : zone,
    tiers: TIERS.filter((tier) => registry.state.tiers[tier].some((id) => isSameModel(id, `${endpoint}/${name}`))),
    size,
    quantisation,
    window,
    capabilities,
    loaded: loadedModels?.some((model) => model.name === name) ?? null,
  }))
}

function formatTable(rows: ModelRow[]): string {
  const lines = [
    ['MODEL', 'TIER', 'ZONE', 'SIZE', 'QUANTISATION', 'WINDOW', 'LOADED', 'CAPABILITIES'],
    ...rows.map(({ id, tiers, zone, size, quantisation, window, loaded, capabilities }) =>
      [
        id,
        tiers.join(','),
        zone,
        size && formatBytes(size),
        quantisation,
        window,
        loaded && 'yes',
        capabilities.join(','),
      ].map((cell) => String(cell || '-')),
    ),
  ]
  const getColumnWidth = (column: number): number => Math.max(...lines.map((line) => line[column]?.length ?? 0))
  return lines
    .map(
      (line) =>
        `${line
          .map((cell, column) => cell.padEnd(getColumnWidth(column)))
          .join('  ')
          .trimEnd()}\n`,
    )
    .join('')
}

/**
 * Lists models on stdout and unreachable endpoints on stderr. Sets exit code 1 if every selected endpoint is
 * unreachable.
 */
export function listModels(options: { json?: boolean; endpoint?: string; tier?: Tier }): Promise<void> {
  return withApp(async ({ registry, settings }) => {
    requireValidSettings(settings)
    const isSelectedEndpoint = ({ name }: EndpointState): boolean => name === (options.endpoint ?? name)
    if (options.endpoint !== undefined) registry.requireEndpoint(options.endpoint)
    await Promise.all(
      registry.state.endpoints.filter(isSelectedEndpoint).map(({ name }) => registry.getEndpoint(name)?.checkHealth()),
    )
    const endpoints = registry.state.endpoints.filter(isSelectedEndpoint)
    for (const { name, errorMessage } of endpoints) if (errorMessage) logStatus(`${name} is down: ${errorMessage}`)
    const healthyEndpoints = endpoints.filter(({ health }) => health === 'up')
    if (healthyEndpoints.length === 0 && endpoints.length > 0) process.exitCode = 1
    const rows = (await Promise.all(healthyEndpoints.map((endpoint) => buildModelRows(registry, endpoint))))
      .flat()
      .filter(({ tiers }) => !options.tier || tiers.includes(options.tier))
    if (options.json) rows.forEach(printJson)
    else if (rows.length > 0) printOutput(formatTable(rows))
    else if (healthyEndpoints.length > 0)
      logStatus('No models. Get one with "turnout models pull" or "turnout models import".')
  })
}
