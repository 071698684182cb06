import { stripVTControlCharacters } from 'node:util'
import { type ModelId, splitModelId, TIERS, type Tier } from '../../shared/endpoints/models.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { admitCandidate } from '../dispatch/admit-candidate.ts'
import { testReply } from '../dispatch/connection-test.ts'
import type { Dispatch } from '../dispatch/types.ts'
import type { Endpoint } from '../endpoints/endpoint.ts'
import type { EndpointRegistry } from '../endpoints/endpoint-registry.ts'
import type { SettingsFile } from '../settings/settings-file.ts'

interface DoctorDependencies {
  settings: SettingsFile
  registry: EndpointRegistry
  dispatch: Dispatch
}

interface DiagnosticResult {
  subject: string
  status: 'ok' | 'note' | 'fault'
  detail: string
}

function checkEndpoint({ state, settings }: Endpoint, isInUse: boolean): DiagnosticResult {
  const subject = `endpoint ${state.name}`
  if (state.errorMessage) {
    // An unreachable endpoint is an error only if it is in use or has an explicit `url`: the default Ollama is
    // optional.
    return { subject, status: isInUse || settings.url ? 'fault' : 'note', detail: state.errorMessage }
  }
  const detail = `${state.software ?? state.kind} at ${state.url}, zone ${state.zone}, chat models: ${state.models.length}`
  if (settings.zone !== 'campus' || state.zone === 'campus') return { subject, status: 'ok', detail }
  return {
    subject,
    status: 'note',
    detail: `${detail}\nIts zone becomes campus once you confirm this network in the app.`,
  }
}

async function checkModel(
  { registry, dispatch }: DoctorDependencies,
  tier: Tier,
  id: ModelId,
): Promise<DiagnosticResult> {
  const subject = `tier ${tier}`
  const createFailure = (reason: string): DiagnosticResult => ({ subject, status: 'fault', detail: `${id}: ${reason}` })
  const modelIdParts = splitModelId(id)
  if (registry.getEndpoint(modelIdParts.endpoint)?.failure) return createFailure(`${modelIdParts.endpoint} is down.`)
  try {
    const { endpoint, served } = await admitCandidate(registry, { id, tier }, 'cloud')
    const replyError = endpoint.capabilities.hasAuthoritativeModelList ? null : await testReply(dispatch, id)
    if (replyError) return createFailure(replyError.message)
    return { subject, status: 'ok', detail: `${id}, zone ${served.zone}, window ${served.window ?? 'unknown'}` }
  } catch (error) {
    return createFailure(getErrorMessage(error))
  }
}

async function checkTier(app: DoctorDependencies, tier: Tier): Promise<DiagnosticResult[]> {
  const createNote = (detail: string): DiagnosticResult[] => [{ subject: `tier ${tier}`, status: 'note', detail }]
  const models = app.registry.state.tiers[tier]
  if (!app.settings.current.tiers[tier].enabled) return createNote('turned off')
  if (models.length === 0) return createNote('no model')
  return Promise.all(models.map((id) => checkModel(app, tier, id)))
}

async function runDiagnostics(app: DoctorDependencies): Promise<DiagnosticResult[]> {
  const { path, validationError } = app.settings.state
  const { endpoints, tiers } = await app.registry.refreshEndpoints()
  const usedEndpointNames = Object.values(tiers).flatMap((models) => models.map((id) => splitModelId(id).endpoint))
  const endpointChecks = endpoints.map(({ name }) =>
    checkEndpoint(
      app.registry.requireEndpoint(name),
      usedEndpointNames.length === 0 || usedEndpointNames.includes(name),
    ),
  )
  const tierChecks = (await Promise.all(TIERS.map((tier) => checkTier(app, tier)))).flat()
  const chatCheck: DiagnosticResult = tierChecks.some(({ status }) => status === 'ok')
    ? { subject: 'chat', status: 'ok', detail: 'A model is ready to answer.' }
    : {
        subject: 'chat',
        status: 'fault',
        detail: 'No model can answer. Fix the errors above, or open Turnout to get a model.',
      }
  const settingsCheck: DiagnosticResult = {
    subject: 'settings',
    status: validationError ? 'fault' : 'ok',
    detail: validationError ?? path,
  }
  return [settingsCheck, ...endpointChecks, ...tierChecks, chatCheck]
}

function formatTable(checks: DiagnosticResult[]): string {
  const width = Math.max(...checks.map(({ subject }) => subject.length))
  const rows = checks.map(({ status, subject, detail }) => {
    const prefix = `${status.padEnd(6)} ${subject.padEnd(width)}  `
    return prefix + stripVTControlCharacters(detail).replaceAll('\n', `\n${' '.repeat(prefix.length)}`)
  })
  return rows.join('\n')
}

/**
 * Prints diagnostics for the settings, endpoints and tiers. Returns true if a model is available and no check failed.
 */
export async function runDoctorCommand(
  app: DoctorDependencies,
  { json }: { json?: boolean | undefined },
  output: { write(text: string): unknown } = process.stdout,
): Promise<boolean> {
  const checks = await runDiagnostics(app)
  const ok = checks.every(({ status }) => status !== 'fault')
  output.write(`${json ? JSON.stringify({ ok, checks }) : formatTable(checks)}\n`)
  return ok
}
