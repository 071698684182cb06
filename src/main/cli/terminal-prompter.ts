import { createInterface, type Interface } from 'node:readline'
import type { Readable } from 'node:stream'
import { getRowDigits } from '../../shared/chat/parse-answer.ts'
import {
  APPROVAL_SCOPES,
  type ApprovalPrompt,
  type ApprovalScope,
  type ClarifyPrompt,
  escapeDiff,
  formatApprovalArguments,
  formatApprovalTitle,
  formatCoverage,
  getCurrentQuestion,
  isRecommendedChoice,
  PROMPT_INPUT_DELAY_MS,
  type Prompt,
} from '../../shared/chat/prompts.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { PromptQueue } from '../tools/prompts/prompt-queue.ts'
import { logStatus } from './terminal.ts'

interface TerminalPrompterOptions {
  /** If true, approves every tool call with scope `once`, without prompting. */
  yes?: boolean | undefined
  /** Called when an approval request or a question of a batch is displayed. */
  onPrompt?: ((prompt: Prompt) => void) | undefined
  input?: Readable & { isTTY?: boolean; ref?(): void; unref?(): void }
  writeLine?: (line: string) => void
}

function formatQuestionLines(prompt: ClarifyPrompt): string[] {
  if (prompt.other) return ['Type your answer.']
  const question = getCurrentQuestion(prompt)
  const { length } = prompt.questions
  const rows = question.choices.map((choice, index) =>
    isRecommendedChoice(question, index) ? `${choice} (Recommended)` : choice,
  )
  if (rows.length > 0) rows.push('Other')
  // Omit the positions if a numeric choice takes precedence over one of them.
  const isNumbered = rows.every((_, index) => getRowDigits(question.choices, index).includes(index + 1))
  const [singleHint, multipleHint] = isNumbered
    ? ['a number', 'numbers, such as 1,2']
    : ['a choice', 'choices separated by commas']
  const selectionHint = question.multiSelect ? multipleHint : singleHint
  const timeoutHint = prompt.expiresAt && ` You have ${Math.ceil((prompt.expiresAt - Date.now()) / 1000)} s.`
  return [
    `\n${length > 1 ? `(${prompt.answers.length + 1} of ${length}) ` : ''}${question.question}`,
    ...rows.map((row, index) => `  ${isNumbered ? `${index + 1}.` : '-'} ${row}`),
    `Type ${rows.length > 0 ? `${selectionHint}, ` : ''}your answer or "skip".${timeoutHint ?? ''}`,
  ]
}

function formatApprovalLines({ request, coverage }: ApprovalPrompt): string[] {
  const displayArguments = formatApprovalArguments(request)
  const coverageDescription = coverage && formatCoverage(coverage)
  return [
    `\n${formatApprovalTitle(request)}`,
    ...displayArguments.map(([name, value]) => `  ${name}: ${value.replaceAll('\n', '\n  │ ')}`),
    ...(request.diff ? [escapeDiff(request.diff)] : []),
    '  1. Allow once',
    ...(coverageDescription
      ? [`  2. Allow for this conversation: ${coverageDescription}`, `  3. Always allow: ${coverageDescription}`]
      : []),
    `  ${coverageDescription ? 4 : 2}. Deny`,
    'Type a number, or a reason to deny it.',
  ]
}

function applyApprovalInput(prompts: PromptQueue, { id, coverage }: ApprovalPrompt, line: string): void {
  const choices: (ApprovalScope | 'deny')[] = coverage ? [...APPROVAL_SCOPES, 'deny'] : ['once', 'deny']
  const normalizedInput = line.trim().toLowerCase()
  const namedChoice = /^y(es)?$/.test(normalizedInput)
    ? 'once'
    : /^no?$/.test(normalizedInput)
      ? 'deny'
      : choices.find((candidate) => candidate === normalizedInput)
  const isNumeric = /^\d+\.?$/.test(normalizedInput)
  const choice = isNumeric ? choices[Number(normalizedInput) - 1] : namedChoice
  if (isNumeric && !choice)
    throw new Error(`Expected a number from 1 to ${choices.length}, but got "${normalizedInput}".`)
  if (choice && choice !== 'deny') prompts.allowCall(id, choice)
  else prompts.denyCall(id, choice ? '' : line)
}

/**
 * Prints pending prompts to stderr and reads their answers from stdin. Returns a function that detaches the prompter.
 */
export function attachTerminalPrompter(
  prompts: PromptQueue,
  { yes, onPrompt, input, writeLine = logStatus }: TerminalPrompterOptions = {},
): () => void {
  const pendingLines: string[] = []
  let lineReader: Interface | undefined
  let hasInputEnded = false
  let displayedPrompt: Prompt | undefined
  let displayedAt = 0

  function resumeInput(): void {
    input ??= process.stdin
    lineReader ??= createInterface({ input, terminal: false })
      .on('line', (line) => {
        // Discard TTY input received within `PROMPT_INPUT_DELAY_MS` of displaying an approval: it was buffered before the prompt
        // appeared.
        const isTypeAhead =
          input?.isTTY && displayedPrompt?.kind === 'approval' && Date.now() - displayedAt < PROMPT_INPUT_DELAY_MS
        if (line.trim() && !isTypeAhead) pendingLines.push(line)
        processNextPrompt()
      })
      .on('close', () => {
        hasInputEnded = true
        processNextPrompt()
      })
      .on('error', () => lineReader?.close())
    input.ref?.()
    lineReader.resume()
  }

  function pauseInput(): void {
    if (!lineReader || hasInputEnded) return
    lineReader.pause()
    input?.unref?.()
  }

  function processNextPrompt(): void {
    const [prompt] = prompts.pending
    if (
      displayedPrompt?.kind === 'clarify' &&
      displayedPrompt.id !== prompt?.id &&
      Date.now() >= (displayedPrompt.expiresAt ?? Infinity) - 1
    ) {
      writeLine('The question timed out.')
    }
    const isNewPrompt = prompt !== displayedPrompt
    displayedPrompt = prompt
    if (!prompt) {
      pauseInput()
    } else if (yes && prompt.kind === 'approval') {
      prompts.allowCall(prompt.id, 'once')
    } else {
      if (isNewPrompt) {
        displayedAt = Date.now()
        onPrompt?.(prompt)
        writeLine((prompt.kind === 'clarify' ? formatQuestionLines(prompt) : formatApprovalLines(prompt)).join('\n'))
      }
      consumeInput(prompt)
    }
  }

  function consumeInput(prompt: Prompt): void {
    for (let line = pendingLines.shift(); line !== undefined; line = pendingLines.shift()) {
      try {
        if (prompt.kind === 'clarify') prompts.answerWithText(prompt.id, line)
        else applyApprovalInput(prompts, prompt, line)
        return
      } catch (error) {
        writeLine(getErrorMessage(error))
      }
    }
    if (hasInputEnded) {
      writeLine(
        `stdin is closed, so the ${prompt.kind === 'clarify' ? 'question is unanswered' : 'tool call is denied'}.`,
      )
      prompts.dismissPrompt(prompt.id, 'undelivered')
    } else {
      resumeInput()
    }
  }

  const detachFrontend = prompts.attachFrontend()
  // Defer to a microtask: answering synchronously would deliver the answer to other listeners before the question.
  const unsubscribe = prompts.changes.subscribe(() => queueMicrotask(processNextPrompt))
  return () => {
    unsubscribe()
    detachFrontend()
    pauseInput()
    lineReader?.close()
  }
}
