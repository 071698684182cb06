import type { Pins } from '../../shared/chat/conversation.ts'
import { isSameModel } from '../../shared/endpoints/model-setup.ts'
import { getOtherTier, TIERS } from '../../shared/endpoints/models.ts'
import type { Route } from '../../shared/routing/routes.ts'
import type { TierChoice, TierReason } from '../../shared/routing/routing.ts'
import type { Settings } from '../../shared/settings/settings.ts'
import type { Target } from '../dispatch/types.ts'

/** The inputs to a tier decision other than the route state. */
export interface RoutingInput {
  pins?: Pins
  /** Whether the tier is pinned to retry a reply from the other tier. */
  retry?: boolean
  /** Request size in tokens. If omitted, the prompt cache never blocks a tier switch. */
  inputTokens?: number
}

const FORCED_REASONS: readonly TierReason[] = ['pinned_model', 'pinned_tier', 'retry', 'hook', 'tier_disabled']

/** Returns whether a pin, retry, hook or disabled tier overrode the route's choice. */
export function isTierForced({ reason }: TierChoice): boolean {
  return FORCED_REASONS.includes(reason)
}

export function isPinned({ pins }: RoutingInput): boolean {
  return Boolean(pins?.model || pins?.tier)
}

/** Applies pins and tier toggles, which take precedence over `choice`. */
export function applyTierOverrides(
  choice: TierChoice,
  { pins: { model, tier } = {}, retry }: RoutingInput,
  { tiers }: Pick<Settings, 'tiers'>,
): { choice: TierChoice; target: Target } {
  const source = 'override'
  if (model) {
    const modelTier =
      TIERS.find((candidate) => tiers[candidate].models.some((id) => isSameModel(id, model))) ?? choice.tier
    return { choice: { tier: modelTier, source, reason: 'pinned_model' }, target: { model } }
  }
  if (tier) return { choice: { tier, source, reason: retry ? 'retry' : 'pinned_tier' }, target: { tier, pinned: true } }
  const enabledChoice: TierChoice = tiers[choice.tier].enabled
    ? choice
    : { tier: getOtherTier(choice.tier), source, reason: 'tier_disabled' }
  return { choice: enabledChoice, target: { tier: enabledChoice.tier, pinned: false } }
}

export function getRouteByName(settings: Pick<Settings, 'routes'>, name: string): Route {
  const route = Object.hasOwn(settings.routes, name) ? settings.routes[name] : undefined
  if (!route)
    throw new Error(`There is no route "${name}". Expected one of: ${Object.keys(settings.routes).join(', ')}.`)
  return route
}
