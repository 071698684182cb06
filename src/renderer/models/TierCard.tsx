import clsx from 'clsx'
import { ArrowDown, ArrowUp, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { EndpointRegistryState } from '../../shared/endpoints/endpoint-state.ts'
import { isSameModel } from '../../shared/endpoints/model-setup.ts'
import { getOtherTier, type ModelId, splitModelId, type Tier } from '../../shared/endpoints/models.ts'
import { editSettings, useSettings } from '../state/settings.ts'
import { Badge, Card, formatCode, IconButton, StatusDot, Switch } from '../ui/index.ts'
import { AddModelButton } from './AddModelButton.tsx'
import { ENDPOINT_STATUS_DISPLAY, getEndpointDisplayStatus } from './endpoint-status.ts'
import { MemoryWarningBadge } from './MemoryWarningBadge.tsx'
import { useSetup } from './setup-state.ts'
import { setTierModels, TIER_HINTS } from './tiers.ts'

/** Displays a warning if model `id` has no reachable endpoint, is not listed, or may exceed the available memory. */
function ModelWarningBadge({ registry, id }: { registry: EndpointRegistryState; id: ModelId }): ReactNode {
  const setup = useSetup()
  const endpoint = registry.endpoints.find(({ name }) => name === splitModelId(id).endpoint)
  if (!endpoint) return <Badge tone="warning">No such endpoint</Badge>
  if (endpoint.health === 'down') {
    const displayStatus = getEndpointDisplayStatus(endpoint, setup)
    return (
      <Badge tone="warning">
        {displayStatus === 'down' ? 'Unreachable' : ENDPOINT_STATUS_DISPLAY[displayStatus].label}
      </Badge>
    )
  }
  const model = endpoint.models.find(({ name }) => isSameModel(id, `${endpoint.name}/${name}`))
  if (!model) return endpoint.health === 'up' && <Badge tone="warning">Not listed</Badge>
  return <MemoryWarningBadge endpoint={endpoint} model={model} />
}

export function TierCard({ registry, tier }: { registry: EndpointRegistryState; tier: Tier }): ReactNode {
  const { tiers } = useSettings()
  const { enabled } = tiers[tier]
  const models = registry.tiers[tier]
  const isAutoSelected = tiers[tier].models.length === 0
  const title = formatCode(tier)

  const moveModel = (id: ModelId, index: number | null): void => {
    if (index === -1 || index === models.length) return
    const otherModels = models.filter((other) => other !== id)
    void setTierModels(registry, tier, index === null ? otherModels : otherModels.toSpliced(index, 0, id))
  }
  return (
    <Card role="group" aria-label={`${title} tier`}>
      <div className="flex items-center gap-3 px-4 py-3">
        <StatusDot tone={enabled ? tier : 'neutral'} />
        <h3 className="font-medium">{title}</h3>
        <p className="min-w-0 flex-1 truncate text-faint">{TIER_HINTS[tier]}</p>
        <AddModelButton registry={registry} tier={tier} label="Add model" />
        <Switch
          label={`Use the ${tier} tier`}
          checked={enabled}
          disabled={enabled && !tiers[getOtherTier(tier)].enabled}
          onChange={(value) => editSettings({ path: ['tiers', tier, 'enabled'], value })}
        />
      </div>
      {models.length === 0 ? (
        <p className="px-4 py-2.5 text-faint">No model yet.</p>
      ) : (
        <ol className={clsx('divide-y', !enabled && 'text-faint')}>
          {models.map((id, index) => {
            const { endpoint, model } = splitModelId(id)
            return (
              <li key={id} className="flex items-center gap-2 py-2 pr-3 pl-4">
                <span className="min-w-2.5 shrink-0 text-faint text-xs tabular-nums">{index + 1}</span>
                <span className="truncate" title={model}>
                  {model}
                </span>
                <span className="max-w-40 shrink-0 truncate text-faint">on {endpoint}</span>
                {isAutoSelected && <Badge>Chosen automatically</Badge>}
                <ModelWarningBadge registry={registry} id={id} />
                <span className="ml-auto flex">
                  <IconButton
                    icon={ArrowUp}
                    size="sm"
                    label={`Move ${id} up`}
                    aria-disabled={index === 0}
                    onClick={() => moveModel(id, index - 1)}
                  />
                  <IconButton
                    icon={ArrowDown}
                    size="sm"
                    label={`Move ${id} down`}
                    aria-disabled={index === models.length - 1}
                    onClick={() => moveModel(id, index + 1)}
                  />
                  <IconButton icon={X} size="sm" label={`Remove ${id}`} onClick={() => moveModel(id, null)} />
                </span>
              </li>
            )
          })}
        </ol>
      )}
    </Card>
  )
}
