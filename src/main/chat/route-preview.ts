import { isWithinZone, type ServingModel, type Zone } from '../../shared/endpoints/models.ts'
import type { RoutePreview } from '../../shared/routing/learning.ts'
import { DEFAULT_ROLE, resolveEnabledRole } from '../../shared/routing/roles.ts'
import { resolveCandidates } from '../dispatch/candidates.ts'
import type { Target } from '../dispatch/types.ts'
import type { EndpointRegistry } from '../endpoints/endpoint-registry.ts'
import { startRoutedTurn } from '../routing/start-turn.ts'
import type { TurnDependencies } from './turn/turn-dependencies.ts'

type PreviewDependencies = Pick<TurnDependencies, 'settings' | 'classifier' | 'privacyPolicy' | 'dispatch'> & {
  registry: EndpointRegistry
}

/** Returns the first available model for `target` whose zone is within `maxZone`, or null. */
async function findModelInZone(
  { dispatch, registry, settings }: PreviewDependencies,
  target: Target,
  maxZone: Zone,
): Promise<ServingModel | null> {
  const preferredModel = await dispatch.predictModel(target)
  if (!preferredModel || isWithinZone(preferredModel.zone, maxZone)) return preferredModel
  for (const { id, tier } of resolveCandidates(target, registry.state.tiers, settings.current)) {
    const served = await dispatch.predictModel({ model: id })
    if (served && isWithinZone(served.zone, maxZone)) return { ...served, tier }
  }
  return null
}

/** Routes `text` as the first message of a new conversation, without calling a model, running hooks or storing data. */
export async function previewRouting(
  dependencies: PreviewDependencies,
  text: string,
  route?: string,
): Promise<RoutePreview> {
  const { classifier, privacyPolicy } = dependencies
  const settings = dependencies.settings.current
  const {
    classification,
    selection: choice,
    routeSession,
  } = await startRoutedTurn(classifier, settings, {
    text,
    currentRole: resolveEnabledRole(settings.roles, DEFAULT_ROLE).name,
    isAutoRoleEnabled: settings.multi_role_router.auto,
    route,
  })
  const needsJudge = routeSession.needsForecast({})
  const { decision, target } = routeSession.selectTier()
  const findings = privacyPolicy.scanTexts([text])
  const { maxZone } = privacyPolicy.evaluateRequest({ conversationId: null, maxZone: 'cloud', findings })
  const isCorrected = classification.corrected === true && choice.source === 'classifier'
  return {
    choice,
    corrected: isCorrected,
    decision,
    needsJudge,
    served: await findModelInZone(dependencies, target, maxZone),
    findings,
    maxZone,
  }
}
