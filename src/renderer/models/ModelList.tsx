import { Search } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { EndpointState, ModelInfo } from '../../shared/endpoints/endpoint-state.ts'
import { useEndpointRegistry } from '../state/endpoint-registry.ts'
import { Button, formatNumber } from '../ui/index.ts'
import { filterModels } from './model-attributes.ts'
import { getModelTiers } from './tiers.ts'

/**
 * Rows displayed while collapsed, in addition to used and newly added models. A longer list also has a filter input.
 */
const COLLAPSED_ROW_COUNT = 8

interface ModelListProps {
  endpoint: EndpointState
  loaded?: string[]
  renderRow: (model: ModelInfo) => ReactNode
}

export function ModelList({ endpoint: { name, models }, loaded = [], renderRow }: ModelListProps): ReactNode {
  const registry = useEndpointRegistry()
  const [query, setQuery] = useState('')
  const [isExpanded, setIsExpanded] = useState(false)
  // `usedNames` only grows, so that a row does not disappear when the user unloads its model or removes it from a tier.
  const [usedNames, setUsedNames] = useState<string[]>([])
  const [initialNames] = useState(models.map((model) => model.name))
  const isNewModel = (model: string): boolean => initialNames.length > 0 && !initialNames.includes(model)
  const newlyUsedNames = models
    .map((model) => model.name)
    .filter((model) => !usedNames.includes(model))
    .filter((model) => loaded.includes(model) || (registry && getModelTiers(registry, `${name}/${model}`).length > 0))
  if (newlyUsedNames.length > 0) setUsedNames([...usedNames, ...newlyUsedNames])

  if (models.length === 0) return <p className="px-4 py-2.5 text-faint">It has no chat models yet.</p>
  const matches = filterModels(models, query)
  const collapsedMatches = matches.filter(
    (model, index) => index < COLLAPSED_ROW_COUNT || usedNames.includes(model.name) || isNewModel(model.name),
  )
  return (
    <>
      {(models.length > COLLAPSED_ROW_COUNT || query) && (
        <label className="flex items-center gap-2 px-4 text-faint -outline-offset-2 outline-accent has-focus-visible:outline-2">
          <Search />
          <input
            type="search"
            spellCheck={false}
            aria-label={`Filter the models of ${name}`}
            placeholder={`Filter ${formatNumber(models.length)} models`}
            className="h-9 min-w-0 flex-1 text-ink outline-none"
            value={query}
            onChange={(event) => setQuery(event.target.value)}
          />
        </label>
      )}
      {matches.length === 0 ? (
        <p role="status" className="px-4 py-2.5 text-faint">
          No model matches.
        </p>
      ) : (
        <ul className="divide-y">{(isExpanded ? matches : collapsedMatches).map(renderRow)}</ul>
      )}
      {collapsedMatches.length < matches.length && (
        <div className="px-2 py-1.5">
          <Button size="sm" variant="ghost" onClick={() => setIsExpanded(!isExpanded)}>
            {isExpanded ? 'Show fewer' : `Show all ${formatNumber(matches.length)}`}
          </Button>
        </div>
      )}
    </>
  )
}
