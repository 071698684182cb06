import { Plus } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { EndpointRegistryState } from '../../shared/endpoints/endpoint-state.ts'
import type { Tier } from '../../shared/endpoints/models.ts'
import { Button } from '../ui/index.ts'
import { ModelSearchDialog } from './ModelSearchDialog.tsx'
import { getModelTiers, setTierModels } from './tiers.ts'

/** Opens a search dialog over the models that are not yet in `tier`. */
export function AddModelButton({
  registry,
  tier,
  label,
}: {
  registry: EndpointRegistryState
  tier: Tier
  label: string
}): ReactNode {
  const [isOpen, setIsOpen] = useState(false)
  return (
    <>
      <Button size="sm" icon={Plus} onClick={() => setIsOpen(true)}>
        {label}
      </Button>
      {isOpen && (
        <ModelSearchDialog
          title={`Find a model for the ${tier} tier`}
          isExcluded={(id) => getModelTiers(registry, id).includes(tier)}
          onSelect={(id) => setTierModels(registry, tier, [...registry.tiers[tier], id])}
          onClose={() => setIsOpen(false)}
        />
      )}
    </>
  )
}
