import { ChevronDown } from 'lucide-react'
import type { ReactNode } from 'react'
import { isSameModel } from '../../shared/endpoints/model-setup.ts'
import { type ModelId, TIERS, type Tier } from '../../shared/endpoints/models.ts'
import { useEndpointRegistry } from '../state/endpoint-registry.ts'
import { Button, formatCode, Menu, MenuSwitch, StatusDot } from '../ui/index.ts'
import { getModelTiers, setTierModels } from './tiers.ts'

export function TierMenu({ id }: { id: ModelId }): ReactNode {
  const registry = useEndpointRegistry()
  if (!registry) return null
  const assignedTiers = getModelTiers(registry, id)
  const label = assignedTiers.length > 1 ? 'Both' : assignedTiers[0] ? formatCode(assignedTiers[0]) : 'Add to tier'
  const setTierMembership = (tier: Tier, isMember: boolean): void => {
    const otherModels = registry.tiers[tier].filter((entry) => !isSameModel(entry, id))
    void setTierModels(registry, tier, isMember ? [...otherModels, id] : otherModels)
  }
  const trigger = (
    <Button size="sm" variant="ghost" className="min-w-24 justify-end" aria-label={`${label}: ${id}`}>
      {assignedTiers.map((tier) => (
        <StatusDot key={tier} tone={tier} />
      ))}
      {label}
      <ChevronDown />
    </Button>
  )
  return (
    <Menu align="end" trigger={trigger}>
      {TIERS.map((tier) => (
        <MenuSwitch
          key={tier}
          checked={assignedTiers.includes(tier)}
          onChange={(isMember) => setTierMembership(tier, isMember)}
        >
          {formatCode(tier)}
        </MenuSwitch>
      ))}
    </Menu>
  )
}
