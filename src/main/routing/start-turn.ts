import { getEnabledRoles, resolveEnabledRole } from '../../shared/routing/roles.ts'
import type { RoleChoice } from '../../shared/routing/routing.ts'
import type { Settings } from '../../shared/settings/settings.ts'
import type {
  LastExchange,
  MessageClassification,
  MessageClassifier,
  MessageContext,
} from '../classification/message-classifier.ts'
import { chooseRole } from '../classification/roles/choose-role.ts'
import { raceWithAbort } from '../util/timing.ts'
import { RouteSession } from './route-session.ts'

export type RoleSelection = Omit<RoleChoice, 'ms'>

/** A user message and what the classifier reads with it. */
export interface ClassifierInput {
  text: string
  /** Undefined if the conversation has no task yet. */
  lastExchange?: LastExchange | undefined
  context?: MessageContext
}

interface RoutedTurnInput extends ClassifierInput {
  currentRole: string
  /** If false, the classification does not change `currentRole`. */
  isAutoRoleEnabled: boolean
  /** Overrides the route of the selected role. */
  route?: string | undefined
  /** Returns the final role, given the one selected from the classification. */
  overrideRole?(selection: RoleSelection): RoleSelection | Promise<RoleSelection>
  /** Returns the session to continue on `route`. If there is none, a new session is created. */
  resumeRoute?(route: string): RouteSession | undefined
  /** Aborting cancels the wait for the classifier. */
  signal?: AbortSignal
}

interface RoutedTurn {
  classification: MessageClassification
  selection: RoleSelection
  routeSession: RouteSession
}

/** Returns `text`, or the names of `attachments` if it is blank. */
export function getClassifiedText(text: string, attachments: readonly { name: string }[] = []): string {
  return text.trim() === '' ? attachments.map(({ name }) => name).join(', ') : text
}

function selectRole(classification: MessageClassification, input: RoutedTurnInput): RoleSelection {
  const { currentRole } = input
  const { intent = 'request', ranking, isConfident } = classification
  // Without a task there is nothing to continue, so a confident ranking takes precedence.
  const canContinue = input.lastExchange !== undefined || !isConfident
  const continuation =
    intent === 'small_talk' || (canContinue && (intent === 'complaint' || classification.continuation))
  const selection: RoleSelection = input.isAutoRoleEnabled
    ? chooseRole({ ...classification, continuation }, currentRole)
    : { role: currentRole, source: 'auto_off', ranking }
  return intent === 'request' ? selection : { ...selection, intent }
}

/** Classifies a user message, selects its role, and starts a turn on that role's route. */
export async function startRoutedTurn(
  classifier: Pick<MessageClassifier, 'classifyMessage'>,
  settings: Settings,
  input: RoutedTurnInput,
): Promise<RoutedTurn> {
  const { text, lastExchange, context, signal } = input
  const classifierText = getClassifiedText(text, context?.attachments)
  const roles = getEnabledRoles(settings.roles)
  const pendingClassification = classifier.classifyMessage(classifierText, roles, lastExchange, context)
  const classification = await (signal ? raceWithAbort(pendingClassification, signal) : pendingClassification)
  const initialSelection = selectRole(classification, input)
  const selection = (await input.overrideRole?.(initialSelection)) ?? initialSelection
  const route = input.route ?? resolveEnabledRole(roles, selection.role).route
  const routeSession = input.resumeRoute?.(route) ?? new RouteSession(settings, route)
  routeSession.startTurn(classification, text)
  return { classification, selection, routeSession }
}
