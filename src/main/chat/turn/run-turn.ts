import { randomUUID } from 'node:crypto'
import type { AssistantMessage, Attachment, Message, Pins, UserMessage } from '../../../shared/chat/conversation.ts'
import type { DoneEvent } from '../../../shared/chat/turn-events.ts'
import { formatModelId } from '../../../shared/endpoints/models.ts'
import { resolveEnabledRole } from '../../../shared/routing/roles.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { getTurnEnding } from '../../agent/turn-endings.ts'
import { getClassifiedText, startRoutedTurn } from '../../routing/start-turn.ts'
import { assignRole } from '../roles/assign-role.ts'
import { buildClassifierInput, recordComplaint } from '../roles/classifier-input.ts'
import { getCurrentRoleSession } from '../roles/role-sessions.ts'
import { isUnfinishedMessage } from '../turn-recovery.ts'
import { resolveWorkspace } from '../workspace.ts'
import { getContextWindowRange } from './context-windows.ts'
import { resumeRoute } from './resume-route.ts'
import { type AgentRunResult, runAgent } from './run-agent.ts'
import type { TurnDependencies } from './turn-dependencies.ts'
import { TurnRoute } from './turn-route.ts'
import type { TurnTimeline } from './turn-timeline.ts'

const MAX_GENERATED_TITLE_LENGTH = 80

export interface TurnInput {
  text: string
  attachments: Attachment[]
  /** Pins that apply to this message only. */
  pins: Pins
  /** The user message that this input replaces on a new branch. */
  replacedMessage?: UserMessage
}

/**
 * Derives the title from `text` locally, because a model call would delay the next message and evict the prompt cache.
 */
function generateTitle(text: string, privacyPolicy: TurnDependencies['privacyPolicy']): string {
  const prefix = text.trimStart().slice(0, 4 * MAX_GENERATED_TITLE_LENGTH)
  // Titles appear in the sidebar and in notifications, so they must not contain sensitive data.
  if (privacyPolicy.scanTexts([prefix]).length > 0) return 'Private conversation'
  const normalizedText = prefix
    .replace(/```\w*/g, '')
    .replace(/\s+/g, ' ')
    .trim()
  if (normalizedText.length <= MAX_GENERATED_TITLE_LENGTH) return normalizedText
  const truncatedText = normalizedText.slice(0, MAX_GENERATED_TITLE_LENGTH)
  return `${truncatedText.replace(/ \S{0,20}$/, '').replace(/\p{Surrogate}$/u, '')}…`
}

/**
 * Moves the user message from the queue to `timeline`. Runs before any slow or fallible operation, so the message is
 * never lost.
 */
export function openTurn(
  { store, settings, privacyPolicy }: TurnDependencies,
  timeline: TurnTimeline,
  input: TurnInput,
): UserMessage {
  const { text, attachments, pins, replacedMessage } = input
  return store.database.transaction(() => {
    if (replacedMessage) timeline.createBranch(replacedMessage)
    const roleSession = getCurrentRoleSession(timeline.path, settings.current.roles)
    const message = timeline.addMessage<UserMessage>({
      kind: 'user',
      ...roleSession,
      text,
      ...(attachments.length > 0 && { attachments }),
      ...(Object.values(pins).some(Boolean) && { pins }),
      choice: null,
      switchedFrom: null,
      handoff: null,
    })
    store.leases.markStarted(timeline.turnId)
    if (store.conversations.get(timeline.conversationId).title === '') {
      store.conversations.update(timeline.conversationId, {
        title: generateTitle(getClassifiedText(text, attachments), privacyPolicy),
      })
    }
    return message
  })
}

function isReply(message: Message): message is AssistantMessage {
  return message.kind === 'assistant'
}

async function generateReply(
  dependencies: TurnDependencies,
  timeline: TurnTimeline,
  userMessage: UserMessage,
  input: TurnInput,
  signal: AbortSignal,
): Promise<AgentRunResult> {
  const { store, classifier, dispatch, toolRegistry } = dependencies
  const settings = dependencies.settings.current
  const conversation = store.conversations.get(timeline.conversationId)
  const workspace = conversation.workspace && resolveWorkspace(conversation.workspace)
  const { role: _role, ...conversationPins } = conversation.pins
  const pins: Pins = { ...conversationPins, ...(input.pins.tier && { model: undefined }), ...input.pins }
  const contextWindows = getContextWindowRange(dispatch, settings, pins, conversation.id)
  const startTime = performance.now()
  timeline.setStage('routing')
  const { selection, routeSession } = await startRoutedTurn(classifier, settings, {
    ...buildClassifierInput(timeline.path, userMessage, workspace, store.attachments.readContent),
    currentRole: userMessage.role,
    isAutoRoleEnabled: conversation.autoRole ?? settings.multi_role_router.auto,
    route: pins.route,
    overrideRole: (initialSelection) =>
      assignRole(dependencies, {
        timeline,
        settings,
        message: userMessage,
        pins,
        initialSelection,
        startTime,
        signal,
      }),
    resumeRoute: (route) =>
      resumeRoute(store, settings, { route, path: timeline.path, sessionId: userMessage.session }),
    signal,
  })
  recordComplaint(dependencies, timeline.path, userMessage)
  const retry = input.replacedMessage !== undefined && input.pins.tier !== undefined
  const route = new TurnRoute(store, userMessage.id, routeSession, { pins, retry })

  const role = resolveEnabledRole(settings.roles, selection.role)
  const { tools, errorMessages } = await toolRegistry.listToolsForRole(role, workspace, signal)
  for (const errorMessage of errorMessages) timeline.addErrorNoticeOnce(errorMessage)
  const turn = { runId: randomUUID(), timeline, settings, userMessage, role, route, workspace, signal }
  return runAgent(dependencies, { ...turn, contextWindows: await contextWindows }, tools)
}

/** Routes an opened turn and generates the reply. Errors are reported in `timeline` and in the returned event. */
export async function runTurn(
  dependencies: TurnDependencies,
  timeline: TurnTimeline,
  userMessage: UserMessage,
  input: TurnInput,
  signal: AbortSignal,
): Promise<DoneEvent> {
  let errorMessage: string | null = null
  let reason: AgentRunResult['reason'] | undefined
  let hasReachedStepLimit = false
  dependencies.sideQuestions.onTurnStart(timeline.conversationId)
  try {
    const runResult = await generateReply(dependencies, timeline, userMessage, input, signal)
    errorMessage = runResult.errorMessage
    reason = runResult.reason
    hasReachedStepLimit = runResult.hasReachedStepLimit
  } catch (error) {
    if (!signal.aborted) errorMessage = getErrorMessage(error)
  }
  dependencies.prompts.cancelPrompts(timeline.conversationId)

  const turnMessages = timeline.path.filter(({ turn: turnId }) => turnId === timeline.turnId)
  for (const message of turnMessages)
    if (isUnfinishedMessage(message)) timeline.updateMessage(message, { status: 'interrupted' })
  const lastMessage = turnMessages.findLast(({ kind }) => kind !== 'notice' && kind !== 'summary')
  const ending = hasReachedStepLimit ? 'step_limit' : signal.aborted ? 'stopped' : 'failed'
  if (lastMessage && reason !== 'Completed' && getTurnEnding(lastMessage) === 'interrupted')
    timeline.updateMessage(lastMessage, { ending })
  if (errorMessage) timeline.addErrorNotice(errorMessage)
  const reply = turnMessages.findLast(isReply)
  const served = turnMessages.filter(isReply).findLast((message) => message.served)?.served
  const error = errorMessage ?? reply?.error ?? null
  return {
    type: 'done',
    role: userMessage.role,
    tier: served?.tier ?? null,
    model: served ? formatModelId(served) : null,
    text: reply?.text ?? '',
    outcome: error ? 'failed' : (reason ?? 'Stopped') === 'Stopped' ? 'stopped' : 'completed',
    error,
  }
}
