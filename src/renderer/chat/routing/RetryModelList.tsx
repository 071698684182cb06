import { Command } from 'cmdk'
import { Check, Search } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AssistantMessage } from '../../../shared/chat/conversation.ts'
import type { EndpointState } from '../../../shared/endpoints/endpoint-state.ts'
import { isSameModel } from '../../../shared/endpoints/model-setup.ts'
import { formatModelId, isWithinZone, splitModelId, type Zone } from '../../../shared/endpoints/models.ts'
import { listSelectableModels, type SelectableModel } from '../../../shared/endpoints/selectable-models.ts'
import { getConversationMaxZone } from '../../../shared/privacy/findings.ts'
import { usePrivacyState, ZONE_LIMIT_LABELS } from '../../privacy/privacy-state.ts'
import { useEndpointRegistry } from '../../state/endpoint-registry.ts'
import { useSettings } from '../../state/settings.ts'
import { Badge, TierLabel } from '../../ui/index.ts'
import { redoTurn } from '../message-actions.ts'

function getUnavailableReason({ isDisabled, tier, zone }: SelectableModel, maxZone: Zone): string | null {
  if (isDisabled) return `The ${tier} tier is turned off`
  return isWithinZone(zone, maxZone) ? null : `This conversation ${ZONE_LIMIT_LABELS[maxZone]}`
}

/** Returns 1 if `modelId` contains every word of `query`, and otherwise 0. */
function scoreModelId(modelId: string, query: string): number {
  const queryTerms = query.toLowerCase().split(/\s+/)
  return Number(queryTerms.every((term) => modelId.toLowerCase().includes(term)))
}

/** A searchable list of models, grouped by endpoint. Selecting one regenerates `reply` with it. */
export function RetryModelList({ reply }: { reply: AssistantMessage }): ReactNode {
  const settings = useSettings()
  const registry = useEndpointRegistry()
  const maxZone = getConversationMaxZone(usePrivacyState(), settings.privacy.max_zone)
  return (
    <Command label="Search models" filter={scoreModelId} vimBindings={false} loop>
      <div className="flex items-center gap-2 border-b px-3">
        <Search className="text-faint" />
        <Command.Input autoFocus placeholder="Retry with…" className="h-9 min-w-0 flex-1 outline-none" />
      </div>
      <Command.List label="Models" className="max-h-72 scroll-py-8 overflow-y-auto p-1">
        <Command.Empty className="px-2 py-3 text-center text-faint">No model found.</Command.Empty>
        {registry?.endpoints.map((endpoint) => {
          const models = listSelectableModels(endpoint, registry, settings)
          return (
            models.length > 0 && (
              <Command.Group
                key={endpoint.name}
                value={endpoint.name}
                heading={<EndpointHeading endpoint={endpoint} />}
              >
                {models.map((model) => (
                  <ModelOption key={model.id} reply={reply} model={model} maxZone={maxZone} />
                ))}
              </Command.Group>
            )
          )
        })}
      </Command.List>
    </Command>
  )
}

function EndpointHeading({ endpoint }: { endpoint: EndpointState }): ReactNode {
  return (
    <p className="px-2 py-1 font-medium text-faint text-xs">
      {endpoint.name} {endpoint.health === 'down' && <Badge tone="warning">Not answering</Badge>}
    </p>
  )
}

interface ModelOptionProps {
  reply: AssistantMessage
  model: SelectableModel
  maxZone: Zone
}

function ModelOption({ reply, model, maxZone }: ModelOptionProps): ReactNode {
  const unavailableReason = getUnavailableReason(model, maxZone)
  const isServingModel = reply.served !== null && isSameModel(model.id, formatModelId(reply.served))
  const { model: name } = splitModelId(model.id)
  return (
    <Command.Item
      value={model.id}
      disabled={unavailableReason !== null}
      onSelect={() => redoTurn(reply.id, { model: model.id })}
      className="flex select-none items-center gap-2 rounded-md px-2 py-1 aria-disabled:opacity-55 aria-selected:bg-press"
    >
      <span className="min-w-0 flex-1">
        <span title={name} className="block truncate">
          {name}
        </span>
        {unavailableReason && <span className="block truncate text-faint text-xs">{unavailableReason}</span>}
      </span>
      {isServingModel && <Check role="img" aria-label="Wrote this reply" />}
      {model.tier && (
        <span className="flex text-xs">
          <TierLabel tier={model.tier} />
        </span>
      )}
    </Command.Item>
  )
}
