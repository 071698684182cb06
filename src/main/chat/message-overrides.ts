/** Decides which of a message's own pins apply to its next version. */
import type { Message, Pins, UserMessage } from '../../shared/chat/conversation.ts'
import type { EndpointRegistryState } from '../../shared/endpoints/endpoint-state.ts'
import { isSameModel } from '../../shared/endpoints/model-setup.ts'
import { type ModelId, splitModelId } from '../../shared/endpoints/models.ts'
import { getModelTier, listSelectableModels } from '../../shared/endpoints/selectable-models.ts'
import type { Settings } from '../../shared/settings/settings.ts'

/** Returns the pins of `message`. Version 0.1.0 stored none, so they are inferred from `tree` if absent. */
export function getMessagePins(message: UserMessage, tree: readonly Message[]): Pins {
  if (message.pins) return message.pins
  // A conversation's pin also has source `manual`, but only a re-route follows a version with another role.
  const isRerouted =
    message.choice?.source === 'manual' &&
    tree.some(
      ({ kind, parent, role, createdAt }) =>
        kind === 'user' && parent === message.parent && role !== message.role && createdAt <= message.createdAt,
    )
  const retryDecision = tree
    .flatMap((other) => (other.kind === 'assistant' && other.turn === message.turn ? [other.decision] : []))
    .find((decision) => decision?.reason === 'retry')
  return { ...(isRerouted && { role: message.role }), ...(retryDecision && { tier: retryDecision.tier }) }
}

function isModelAvailable(modelId: ModelId, registry: EndpointRegistryState, settings: Settings): boolean {
  const endpoint = registry.endpoints.find(({ name }) => name === splitModelId(modelId).endpoint)
  if (!endpoint || getModelTier(modelId, registry, settings).isDisabled) return false
  // An endpoint that is not up has no current model list, and an outage must not discard the user's selection.
  if (endpoint.health !== 'up') return true
  return listSelectableModels(endpoint, registry, settings).some(({ id }) => isSameModel(id, modelId))
}

/** Omits each pin whose role, route, tier or model is disabled or no longer exists. */
export function filterAvailablePins(
  { role, route, tier, model }: Pins,
  registry: EndpointRegistryState,
  settings: Settings,
): Pins {
  return {
    ...(settings.roles.some(({ name, enabled }) => name === role && enabled) && { role }),
    ...(route && Object.hasOwn(settings.routes, route) && { route }),
    ...(tier && settings.tiers[tier].enabled && registry.tiers[tier].length > 0 && { tier }),
    ...(model && isModelAvailable(model, registry, settings) && { model }),
  }
}

/** Applies `requested` over `inherited`. `tier` and `model` both select the model, so either replaces both. */
export function mergePins(inherited: Pins, requested: Pins): Pins {
  const role = requested.role ?? inherited.role
  const route = requested.route ?? inherited.route
  const { tier, model } = requested.tier || requested.model ? requested : inherited
  return { ...(role && { role }), ...(route && { route }), ...(model ? { model } : tier && { tier }) }
}

/** Omits from `messagePins` each kind for which the conversation's pins change from `previous` to a new value in `next`. */
export function omitSupersededPins(messagePins: Pins, previous: Pins, next: Pins): Pins {
  const isNewPin = (key: keyof Pins): boolean => next[key] !== undefined && next[key] !== previous[key]
  const { role, route, tier, model } = messagePins
  return {
    ...(role && !isNewPin('role') && { role }),
    ...(route && !isNewPin('route') && { route }),
    ...(!isNewPin('tier') && !isNewPin('model') && mergePins({}, { tier, model })),
  }
}
