import { type ServingModel, splitModelId } from '../../shared/endpoints/models.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { hasNoTierModels } from '../endpoints/default-tiers.ts'
import type { EndpointRegistry } from '../endpoints/endpoint-registry.ts'
import { ModelError } from '../llm/chat-types.ts'
import { PrivacyPolicy } from '../privacy/privacy-policy.ts'
import type { SettingsFile } from '../settings/settings-file.ts'
import { withTimeout } from '../util/timing.ts'
import { admitCandidate } from './admit-candidate.ts'
import { CallPrivacy } from './call-privacy.ts'
import { type Candidate, resolveCandidates } from './candidates.ts'
import { FailoverRequest } from './failover-request.ts'
import { createModelRuntimeStats } from './model-runtime-stats.ts'
import type { Dispatch, Reply, Target, UsageRecord } from './types.ts'

/**
 * `predictModel` also runs for tiers that a turn may not use, so it skips endpoints that don't respond within this
 * timeout.
 */
const PREDICT_TIMEOUT_MS = 300

interface DispatchOptions {
  registry: EndpointRegistry
  settings: Pick<SettingsFile, 'current'>
  /** Defaults to a policy without a `FindingStore`, which scans only the request text. */
  privacyPolicy?: PrivacyPolicy
  recordUsage: (record: UsageRecord) => void
}

export function createDispatch({
  registry,
  settings,
  recordUsage,
  privacyPolicy = new PrivacyPolicy(settings, registry.log),
}: DispatchOptions): Dispatch {
  const stats = createModelRuntimeStats(registry)

  async function loadCandidates(target: Target): Promise<Candidate[]> {
    const tiers = await registry.resolveTiers()
    const failedEndpoint = registry.state.endpoints.find(({ zone, errorMessage }) => zone === 'device' && errorMessage)
    if (
      failedEndpoint &&
      'tier' in target &&
      hasNoTierModels(settings.current) &&
      Object.values(tiers).flat().length === 0
    ) {
      throw new ModelError('unreachable', `No model was found. ${failedEndpoint.name}: ${failedEndpoint.errorMessage}`)
    }
    return resolveCandidates(target, tiers, settings.current)
  }

  return {
    async send(call): Promise<Reply> {
      const privacy = new CallPrivacy(call, privacyPolicy, settings)
      const reply = await new FailoverRequest(call, privacy, registry, stats).run(loadCandidates(call.target))
      const privacyDecision = privacy.lastDecision ?? privacy.storeFindingsAndEvaluate()
      reply.pii = privacyDecision.pii
      if (reply.error && privacyDecision.advice && reply.attempts.some(({ code }) => code === 'zone')) {
        reply.error.message += `\n${privacyDecision.advice}`
      }
      const { purpose, conversationId, sessionId, turnId = null } = call
      const { served, usage, durationMs } = reply
      try {
        const usageRecorder = call.externalCaller ?? { recordUsage }
        if (served) usageRecorder.recordUsage({ purpose, conversationId, sessionId, turnId, served, usage, durationMs })
      } catch (error) {
        registry.log.warn(`Usage was not recorded: ${getErrorMessage(error)}`)
      }
      return reply
    },

    async predictModel(target, conversationId = null): Promise<ServingModel | null> {
      const findings = privacyPolicy.scanAndStoreFindings({ conversationId })
      const { maxZone } = privacyPolicy.evaluateRequest({ conversationId, findings, maxZone: 'cloud' })
      const slowEndpoints = new Set<string>()
      for (const candidate of (await withTimeout(PREDICT_TIMEOUT_MS, loadCandidates(target)).catch(() => [])) ?? []) {
        const { endpoint } = splitModelId(candidate.id)
        if (slowEndpoints.has(endpoint) || registry.getEndpoint(endpoint)?.failure) continue
        const admitted = await withTimeout(PREDICT_TIMEOUT_MS, admitCandidate(registry, candidate, maxZone)).catch(
          () => null,
        )
        if (admitted) return admitted.served
        if (admitted === undefined) slowEndpoints.add(endpoint)
      }
      return null
    },

    getCapabilities: (endpointName) => registry.getEndpoint(endpointName)?.capabilities,
  }
}
