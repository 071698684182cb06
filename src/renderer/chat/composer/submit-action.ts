import { parseAnswerText } from '../../../shared/chat/parse-answer.ts'
import { type ClarifyPrompt, getCurrentQuestion, type Prompt } from '../../../shared/chat/prompts.ts'
import { formatAccelerator } from '../../shell/accelerators.ts'

/**
 * Requires a modifier, unlike the approval card's digit shortcuts, so that ordinary typing cannot approve a tool call.
 */
export const ALLOW_ONCE_ACCELERATOR = 'CmdOrCtrl+Enter'

/** The composer's labels for the action that submitting the draft would perform. */
interface SubmitAction {
  buttonLabel: string
  placeholder: string
  helpText?: string
  /** Set for a slash command, which leaves the draft's attachments unsent. */
  isCommand?: true
}

/** States how `text` will be interpreted, because a number can be a choice, a position or a literal answer. */
function describeAnswer(prompt: ClarifyPrompt, text: string): string {
  const question = getCurrentQuestion(prompt)
  const answer = parseAnswerText(question, text, prompt.other)
  if (answer.type === 'choices')
    return `Answers with ${answer.choiceIndexes.map((index) => `“${question.choices[index]}”`).join(', ')}.`
  if (answer.type === 'rejected_selection') return 'Pick one of the choices above, or write your answer in words.'
  return {
    skip: 'Skips the question above.',
    other: 'Picks “Other…”. Your next message is the answer.',
    text: 'What you send answers the question above.',
  }[answer.type]
}

export function getSubmitAction(
  draft: string,
  isTurnRunning: boolean,
  prompt: Prompt | undefined,
  hasAttachments: boolean,
): SubmitAction {
  const text = draft.trim()
  if (/^\/btw(\s|$)/i.test(text)) {
    return {
      buttonLabel: 'Ask on the side',
      placeholder: '',
      helpText: 'A side question. It stays out of the conversation.',
      isCommand: true,
    }
  }
  if (/^\/role(\s|$)/i.test(text)) return { buttonLabel: 'Send', placeholder: '', isCommand: true }
  if (!isTurnRunning) return { buttonLabel: 'Send', placeholder: 'Write a message, or / for commands' }
  if (prompt?.kind !== 'clarify') {
    return {
      buttonLabel: 'Queue',
      placeholder: prompt
        ? `${formatAccelerator(ALLOW_ONCE_ACCELERATOR)} allows once. Or queue another message…`
        : 'Queue another message, or /btw to ask on the side…',
      ...(prompt && text && { helpText: 'This will be queued. Allow or deny on the card above.' }),
    }
  }
  const hasChoices = !prompt.other && getCurrentQuestion(prompt).choices.length > 0
  const placeholder = hasChoices ? 'Type a choice, or your own answer…' : 'Type your answer…'
  if (hasAttachments && text === '') return { buttonLabel: 'Queue', placeholder }
  const attachmentHint = hasAttachments ? ' The files stay here for your next message.' : ''
  return { buttonLabel: 'Answer', placeholder, helpText: describeAnswer(prompt, text) + attachmentHint }
}
