import type { AttachmentRef, Feedback } from '../../shared/chat/conversation.ts'
import type { ModelId, Tier } from '../../shared/endpoints/models.ts'
import { refreshConversationView, turnRequestEmitter, useConversationView } from '../state/conversation-view.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { showToast } from '../state/toasts.ts'
import { focusComposer } from '../ui/index.ts'

/** Awaits `request`, refreshes the conversation view, and returns whether `request` succeeded. */
async function applyMutation(request: Promise<unknown>): Promise<boolean> {
  const succeeded = await withErrorToast(request.then(() => true))
  await refreshConversationView()
  return succeeded ?? false
}

export function redoTurn(
  messageId: string,
  overrides: { role?: string; tier?: Tier; model?: ModelId; text?: string; attachments?: AttachmentRef[] } = {},
): Promise<boolean> {
  turnRequestEmitter.emit()
  // The triggering control unmounts with the previous message version, so move the focus first.
  focusComposer()
  return applyMutation(callMain('turn.redo', { messageId, ...overrides }))
}

/**
 * Redoes the last user or assistant message. An unanswered user message takes precedence, because redoing an earlier
 * reply would leave it on an inactive branch.
 */
export function regenerateLastReply(): void {
  const lastMessage = useConversationView
    .getState()
    ?.messages.findLast(({ kind }) => kind === 'assistant' || kind === 'user')
  if (lastMessage) void redoTurn(lastMessage.id)
  else showToast('There is no reply yet.')
}

export async function copyLastReply(): Promise<void> {
  const reply = useConversationView.getState()?.messages.findLast((message) => message.kind === 'assistant')
  if (!reply?.text) return void showToast(reply ? 'The last reply has no text.' : 'There is no reply yet.')
  await navigator.clipboard.writeText(reply.text)
  showToast('Copied the last reply.')
}

export function showMessageVersion(messageId: string): Promise<boolean> {
  return applyMutation(callMain('conversations.showVersion', { messageId }))
}

export function rateReply(messageId: string, feedback: Feedback | null): Promise<boolean> {
  return applyMutation(callMain('turn.setFeedback', { messageId, feedback }))
}
