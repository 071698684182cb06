import { type ReactNode, useState } from 'react'
import type { ModelId } from '../../shared/endpoints/models.ts'
import { CommandDialog, CommandDialogGroup, CommandDialogItem } from '../palette/CommandDialog.tsx'
import { useListSelection } from '../palette/use-list-selection.ts'
import { useEndpointRegistry } from '../state/endpoint-registry.ts'
import { Badge, formatNumber, type SelectOption } from '../ui/index.ts'
import { MemoryWarningBadge } from './MemoryWarningBadge.tsx'
import { filterModels, formatModelAttributes } from './model-attributes.ts'

/** A hosted endpoint can list hundreds of models, and rendering all of them would add latency to each keystroke. */
const MAX_RESULTS_PER_ENDPOINT = 50
const HINT_CLASS = 'min-w-12 flex-1 truncate text-right text-soft text-xs'

interface ModelSearchDialogProps {
  title: string
  /** Tier options, listed before the models. */
  tiers?: SelectOption<string>[]
  isExcluded?: (id: ModelId) => boolean
  onSelect: (value: string) => void
  onClose: () => void
}

/** Searches the models of all endpoints. */
export function ModelSearchDialog({
  title,
  tiers = [],
  isExcluded,
  onSelect,
  onClose,
}: ModelSearchDialogProps): ReactNode {
  const [query, setQuery] = useState('')
  const normalizedQuery = query.trim().toLowerCase()
  const matchingTiers = tiers.filter(({ label }) => label.toLowerCase().includes(normalizedQuery))
  const groups = (useEndpointRegistry()?.endpoints ?? []).map((endpoint) => {
    const matches = filterModels(endpoint.models, query, endpoint.name)
      .map((model) => ({ model, id: `${endpoint.name}/${model.name}` }))
      .filter(({ id }) => !isExcluded?.(id))
    const truncationNote =
      matches.length > MAX_RESULTS_PER_ENDPOINT &&
      `the first ${MAX_RESULTS_PER_ENDPOINT} of ${formatNumber(matches.length)}`
    const heading = [endpoint.name, endpoint.zone, truncationNote].filter(Boolean).join(' · ')
    return { endpoint, heading, results: matches.slice(0, MAX_RESULTS_PER_ENDPOINT) }
  })
  const values = [
    ...matchingTiers.map(({ value }) => value),
    ...groups.flatMap(({ results }) => results.map(({ id }) => id)),
  ]
  const emptyText = normalizedQuery ? 'No model matches.' : 'There is no other model. Get one, or add an endpoint.'
  const handleSelect = (value: string): void => {
    onClose()
    onSelect(value)
  }
  return (
    <CommandDialog
      title={title}
      placeholder={title}
      query={query}
      onQueryChange={setQuery}
      emptyMessage={values.length === 0 ? emptyText : null}
      onClose={onClose}
      {...useListSelection(query, values)}
    >
      <CommandDialogGroup heading="Tiers">
        {matchingTiers.map(({ value, label, hint }) => (
          <CommandDialogItem key={value} value={value} onSelect={() => handleSelect(value)}>
            {label}
            <span className={HINT_CLASS}>{hint}</span>
          </CommandDialogItem>
        ))}
      </CommandDialogGroup>
      {groups.map(({ endpoint, heading, results }) => (
        <CommandDialogGroup key={endpoint.name} heading={heading}>
          {results.map(({ model, id }) => (
            <CommandDialogItem key={id} value={id} onSelect={() => handleSelect(id)}>
              <span className="truncate">{model.name}</span>
              {model.cloud && <Badge tone="warning">Cloud</Badge>}
              <MemoryWarningBadge endpoint={endpoint} model={model} />
              <span className={HINT_CLASS}>{formatModelAttributes(model).join(' · ')}</span>
            </CommandDialogItem>
          ))}
        </CommandDialogGroup>
      ))}
    </CommandDialog>
  )
}
