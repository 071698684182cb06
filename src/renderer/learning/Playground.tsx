import { ShieldCheck, ShieldExclamationPoint } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { formatFindingKinds } from '../../shared/privacy/findings.ts'
import type { LearningState, RoutePreview } from '../../shared/routing/learning.ts'
import { TIER_REASONS } from '../../shared/routing/routing.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { useClassifierStatus } from '../state/classifier-status.ts'
import { callMain } from '../state/ipc.ts'
import { useSettings } from '../state/settings.ts'
import { useIpcQuery } from '../state/use-ipc-query.ts'
import { Callout, Card, formatPercent, Section, Select, Textarea, TierLabel } from '../ui/index.ts'
import { Meter, MeterGrid } from './Meter.tsx'

const INPUT_DEBOUNCE_MS = 120
const MAX_DISPLAYED_ROLES = 5
/** Sentinel value for the role's configured route. A route name cannot start with a space, so it cannot collide. */
const ROLE_ROUTE_OPTION = ' own'
const ZONE_LIMIT_LABELS = {
  device: 'stays on this device',
  campus: 'stays on this device or on campus',
  cloud: 'may go anywhere',
}

function explainRoleChoice({ choice: { source, ranking, intent }, corrected }: RoutePreview): string {
  if (corrected) return 'You sent a message like this one here.'
  if (source === 'auto_off') return 'Automatic routing is off.'
  if (intent === 'small_talk') return 'It reads as thanks or small talk, so the role would stay.'
  if (source === 'continuation') return 'It reads as a follow-up, so the role would stay.'
  if (source === 'classifier') return 'The classifier is sure.'
  return `The classifier is ${ranking.length > 0 ? 'in doubt' : 'not ready'}, so a model would be asked.`
}

function RoutingPreviewCard({ preview }: { preview: RoutePreview }): ReactNode {
  const { choice, decision, needsJudge, served, findings, maxZone } = preview
  const { difficulty, threshold, tier } = decision
  const Shield = findings.length > 0 ? ShieldExclamationPoint : ShieldCheck
  return (
    <Card role="group" aria-label="Where it would go">
      <div className="grid grid-cols-2 divide-x">
        <div className="flex min-w-0 flex-col gap-3 px-4 py-3">
          <div>
            <p className="truncate font-medium text-base" data-testid="role">
              {choice.role}
            </p>
            <p className="text-faint text-xs">{explainRoleChoice(preview)}</p>
          </div>
          <MeterGrid>
            {choice.ranking.slice(0, MAX_DISPLAYED_ROLES).map(({ role, probability }) => (
              <Meter
                key={role}
                label={role}
                value={probability}
                text={formatPercent(probability)}
                tone={role === choice.role ? 'accent' : 'neutral'}
              />
            ))}
          </MeterGrid>
        </div>
        <div className="flex min-w-0 flex-col gap-3 px-4 py-3">
          <div>
            <p className="flex font-medium text-base" data-testid="tier">
              <TierLabel tier={tier} />
            </p>
            <p className="text-faint text-xs">
              {needsJudge
                ? 'A judge would be asked first. This is the route’s choice without one.'
                : TIER_REASONS[decision.reason]}
            </p>
          </div>
          {difficulty !== null && (
            <MeterGrid>
              <Meter
                label="Difficulty"
                value={difficulty}
                text={difficulty.toFixed(2)}
                tone={tier}
                threshold={threshold}
              />
            </MeterGrid>
          )}
          <dl className="grid grid-cols-[auto_1fr] gap-x-3 gap-y-1.5 text-xs">
            <dt className="text-soft">Route</dt>
            <dd className="truncate text-right">
              {decision.route}
              {threshold !== null && `, capable above ${threshold.toFixed(2)}`}
            </dd>
            <dt className="text-soft">Model</dt>
            <dd className="wrap-anywhere text-right">
              {served ? `${served.model} on ${served.endpoint} (${served.zone})` : 'None could serve it now'}
              {served && served.tier !== tier && ', as a fallback'}
            </dd>
          </dl>
        </div>
      </div>
      <p className="flex items-center gap-2 px-4 py-2 text-soft text-xs">
        <Shield className={findings.length > 0 ? 'text-warning' : 'text-faint'} />
        {findings.length > 0
          ? `${formatFindingKinds(findings)} · ${ZONE_LIMIT_LABELS[maxZone]}`
          : 'Nothing private was found'}
      </p>
    </Card>
  )
}

interface PreviewResult {
  preview?: RoutePreview
  error?: string
}

/** Debounced by `INPUT_DEBOUNCE_MS`. Returns an error as a value, so that it stays visible until the next result. */
async function fetchPreview(text: string, route: string | undefined, signal: AbortSignal): Promise<PreviewResult> {
  if (text.trim() === '') return {}
  await new Promise((resolve) => setTimeout(resolve, INPUT_DEBOUNCE_MS))
  signal.throwIfAborted()
  return callMain('learning.preview', { text, route }).then(
    (preview) => ({ preview }),
    (error) => ({ error: getErrorMessage(error) }),
  )
}

/** A change of `learningState` refreshes the preview, because the routing result may differ. */
export function Playground({ learningState }: { learningState: LearningState | null }): ReactNode {
  const settings = useSettings()
  const classifierState = useClassifierStatus()?.state
  const [text, setText] = useState('')
  const [selectedRoute, setSelectedRoute] = useState(ROLE_ROUTE_OPTION)
  const route = Object.hasOwn(settings.routes, selectedRoute) ? selectedRoute : undefined

  const { data: result = {} } = useIpcQuery<PreviewResult>({
    // The preview also depends on state that the main process reads.
    key: ['learning.preview', text, route, settings, learningState, classifierState],
    fetchData: ({ signal }) => fetchPreview(text, route, signal),
    keepsPreviousData: true,
  })

  const routeOptions = Object.keys(settings.routes).map((name) => ({ value: name, label: name }))
  return (
    <Section
      title="Playground"
      description="See where a message would go. No model is asked and nothing is stored."
      actions={
        <Select
          label="Route"
          className="w-40"
          value={route ?? ROLE_ROUTE_OPTION}
          options={[{ value: ROLE_ROUTE_OPTION, label: 'The role’s route' }, ...routeOptions]}
          onChange={setSelectedRoute}
        />
      }
    >
      <Textarea
        aria-label="Message to route"
        placeholder="Type or paste a message"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      {result.error && <Callout tone="danger">{result.error}</Callout>}
      {result.preview && <RoutingPreviewCard preview={result.preview} />}
    </Section>
  )
}
