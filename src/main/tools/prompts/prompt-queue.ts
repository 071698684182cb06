import { randomUUID } from 'node:crypto'
import { parseAnswerText } from '../../../shared/chat/parse-answer.ts'
import {
  type ApprovalScope,
  type ClarifyAnswer,
  type ClarifyOutcome,
  type ClarifyPrompt,
  type ClarifyQuestion,
  getCurrentQuestion,
  type Prompt,
} from '../../../shared/chat/prompts.ts'
import type { ApprovalRequest } from '../../../shared/chat/tools.ts'
import type { Settings } from '../../../shared/settings/settings.ts'
import { Emitter } from '../../../shared/util/emitter.ts'
import type { Database } from '../../store/database.ts'
import { GrantStore } from '../../store/grant-store.ts'
import type { ToolExecutionContext } from '../tool.ts'
import { getGrantCoverage } from './grant-coverage.ts'

/**
 * The maximum `setTimeout` delay (about 24 days). Larger values fire immediately, so they are treated as no timeout.
 */
const MAX_TIMER_MS = 2 ** 31 - 1

export type ApprovalResult = { granted: true } | { granted: false; outcome: 'denied' | 'stopped'; content: string }

interface PromptResolution {
  outcome: ClarifyOutcome
  /** The user's reason for denying the call, possibly empty. Undefined if the call was approved. */
  denialReason?: string
}

interface QueueEntry {
  /** Replaced instead of mutated, so that snapshots held by listeners do not change. */
  prompt: Prompt
  timer?: NodeJS.Timeout
  resolvePrompt(resolution: PromptResolution): void
}

function createRejection(outcome: 'denied' | 'stopped', reason: string): ApprovalResult {
  return { granted: false, outcome, content: `This call did not run. ${reason}` }
}

/**
 * Queue of pending questions and approval requests. Each prompt is resolved at most once; methods that take a prompt
 * `id` return false if it is no longer pending.
 */
export class PromptQueue {
  readonly changes = new Emitter<Prompt[]>()
  readonly grants: GrantStore
  readonly #settings: { readonly current: Settings }
  readonly #entries = new Map<string, QueueEntry>()
  readonly #frontends = new Set<object>()
  #isClosed = false

  constructor({ settings, database }: { settings: { readonly current: Settings }; database: Database }) {
    this.#settings = settings
    this.grants = new GrantStore(database)
  }

  /** Unresolved prompts, oldest first. */
  get pending(): Prompt[] {
    return [...this.#entries.values()].map(({ prompt }) => prompt)
  }

  /**
   * Registers a frontend that can display prompts and returns its detach function. Detaching the last one resolves all
   * pending prompts as `undelivered`.
   */
  attachFrontend(): () => void {
    const frontend = {}
    this.#frontends.add(frontend)
    return () => {
      this.#frontends.delete(frontend)
      if (this.#frontends.size === 0) this.#resolvePrompts(this.pending, { outcome: 'undelivered' })
    }
  }

  /**
   * Requests approval unless an existing grant covers `request`. Has no timeout, so it is never approved or denied by
   * expiry.
   */
  async requestApproval(request: ApprovalRequest, context: ToolExecutionContext): Promise<ApprovalResult> {
    const { conversationId, messageId, workspace, signal } = context
    const coverage = getGrantCoverage(request, workspace, this.#settings.current)
    if (!signal.aborted && coverage && this.grants.hasGrant(coverage, conversationId)) return { granted: true }
    const prompt: Prompt = {
      kind: 'approval',
      id: randomUUID(),
      conversation: conversationId,
      message: messageId,
      request,
      coverage,
    }
    const { outcome, denialReason } = await this.#waitForResolution(prompt, signal)
    if (outcome === 'undelivered')
      return createRejection('denied', 'It needs approval, and nobody is there to give it.')
    if (outcome !== 'submitted')
      return createRejection('stopped', 'The run was stopped before the user had decided on it.')
    if (denialReason === undefined) return { granted: true }
    return createRejection(
      'denied',
      `The user denied it${denialReason ? `, saying: ${denialReason}` : ". Don't try it again unasked."}`,
    )
  }

  /** Waits for answers to `questions`. `answers` contains those submitted so far, regardless of `outcome`. */
  async askQuestions(
    questions: ClarifyQuestion[],
    { conversationId, messageId, signal }: ToolExecutionContext,
  ): Promise<{ outcome: ClarifyOutcome; answers: ClarifyAnswer[] }> {
    const { outcome, prompt } = await this.#waitForResolution(
      {
        kind: 'clarify',
        id: randomUUID(),
        conversation: conversationId,
        message: messageId,
        questions,
        answers: [],
        other: false,
        expiresAt: null,
      },
      signal,
    )
    return { outcome, answers: (prompt as ClarifyPrompt).answers }
  }

  allowCall(id: string, scope: ApprovalScope): boolean {
    const prompt = this.#entries.get(id)?.prompt
    if (prompt?.kind !== 'approval') return false
    if (scope !== 'once') {
      if (!prompt.coverage) throw new Error(`This call can only be allowed once, but scope is "${scope}".`)
      this.grants.add(prompt.coverage, scope === 'always' ? null : prompt.conversation)
    }
    const allowed = this.pending.filter(
      (other) =>
        other === prompt ||
        (other.kind === 'approval' && other.coverage && this.grants.hasGrant(other.coverage, other.conversation)),
    )
    return this.#resolvePrompts(allowed, { outcome: 'submitted' }) > 0
  }

  denyCall(id: string, reason: string): boolean {
    const prompt = this.#entries.get(id)?.prompt
    return (
      prompt?.kind === 'approval' &&
      this.#resolvePrompts([prompt], { outcome: 'submitted', denialReason: reason.trim() }) > 0
    )
  }

  /**
   * Answers the question at `questionIndex` with `choiceIndexes` or `text`. If both are empty, the question is skipped.
   */
  answerQuestion(id: string, questionIndex: number, choiceIndexes: number[], text: string): boolean {
    const entry = this.#entries.get(id)
    if (entry?.prompt.kind !== 'clarify' || entry.prompt.answers.length !== questionIndex) return false
    const { choices, multiSelect } = getCurrentQuestion(entry.prompt)
    if (choiceIndexes.some((choiceIndex) => choices[choiceIndex] === undefined))
      throw new Error(`choiceIndexes must be below ${choices.length}, but got [${choiceIndexes}].`)
    const values = [
      ...new Set([...choiceIndexes.map((choiceIndex) => choices[choiceIndex] as string), text.trim()]),
    ].filter(Boolean)
    if (!multiSelect && values.length > 1) throw new Error(`This question takes one answer, but got ${values.length}.`)
    const answers = [...entry.prompt.answers, multiSelect && values.length > 0 ? values : (values[0] ?? null)]
    entry.prompt = { ...entry.prompt, answers, other: false }
    if (answers.length === entry.prompt.questions.length) this.#resolvePrompts([entry.prompt], { outcome: 'submitted' })
    else this.#handleQueueChange()
    return true
  }

  /** Parses `text` as the answer to the current question. Throws if it is an invalid selection. */
  answerWithText(id: string, text: string): boolean {
    const entry = this.#entries.get(id)
    if (entry?.prompt.kind !== 'clarify') return false
    const parsed = parseAnswerText(getCurrentQuestion(entry.prompt), text, entry.prompt.other)
    const questionIndex = entry.prompt.answers.length
    if (parsed.type === 'rejected_selection') throw new Error(parsed.validationError)
    if (parsed.type === 'choices') return this.answerQuestion(id, questionIndex, parsed.choiceIndexes, '')
    if (parsed.type !== 'other') return this.answerQuestion(id, questionIndex, [], parsed.type === 'skip' ? '' : text)
    entry.prompt = { ...entry.prompt, other: true }
    this.#handleQueueChange()
    return true
  }

  /**
   * Answers the conversation's oldest prompt with `text` if it is a question, and returns whether it did. Text never
   * resolves an approval, because it may have been typed before the approval appeared.
   */
  handleComposerText(conversationId: string, text: string): boolean {
    const prompt = this.pending.find((candidate) => candidate.conversation === conversationId)
    return prompt !== undefined && text.trim() !== '' && this.answerWithText(prompt.id, text)
  }

  /** Resolves prompt `id` with `outcome`, without adding an answer. */
  dismissPrompt(id: string, outcome: 'cancelled' | 'undelivered' = 'cancelled'): boolean {
    const prompt = this.#entries.get(id)?.prompt
    return prompt !== undefined && this.#resolvePrompts([prompt], { outcome }) > 0
  }

  /** Cancels the pending prompts of `conversationId` and returns their count. */
  cancelPrompts(conversationId: string): number {
    const waiting = this.pending.filter((prompt) => prompt.conversation === conversationId)
    return this.#resolvePrompts(waiting, { outcome: 'cancelled' })
  }

  close(): number {
    this.#isClosed = true
    return this.#resolvePrompts(this.pending, { outcome: 'cancelled' })
  }

  async #waitForResolution(prompt: Prompt, signal: AbortSignal): Promise<PromptResolution & { prompt: Prompt }> {
    if (signal.aborted || this.#isClosed) return { outcome: 'cancelled', prompt }
    if (this.#frontends.size === 0) return { outcome: 'undelivered', prompt }
    const { promise, resolve } = Promise.withResolvers<PromptResolution>()
    const entry: QueueEntry = { prompt, resolvePrompt: resolve }
    const handleAbort = (): void => void this.dismissPrompt(prompt.id)
    signal.addEventListener('abort', handleAbort)
    this.#entries.set(prompt.id, entry)
    this.#handleQueueChange()
    const resolution = await promise
    signal.removeEventListener('abort', handleAbort)
    return { ...resolution, prompt: entry.prompt }
  }

  #resolvePrompts(prompts: Prompt[], resolution: PromptResolution): number {
    for (const { id } of prompts) {
      const entry = this.#entries.get(id)
      this.#entries.delete(id)
      clearTimeout(entry?.timer)
      entry?.resolvePrompt(resolution)
    }
    if (prompts.length > 0) this.#handleQueueChange()
    return prompts.length
  }

  #handleQueueChange(): void {
    // Start a question's timeout only when it reaches the head of its conversation's queue.
    for (const [first] of Map.groupBy(this.#entries.values(), ({ prompt }) => prompt.conversation).values()) {
      const timeoutMs = this.#settings.current.agent.clarify_timeout * 1000
      if (first?.prompt.kind !== 'clarify' || first.timer || timeoutMs <= 0 || timeoutMs > MAX_TIMER_MS) continue
      first.prompt = { ...first.prompt, expiresAt: Date.now() + timeoutMs }
      first.timer = setTimeout(() => this.#resolvePrompts([first.prompt], { outcome: 'timed_out' }), timeoutMs)
    }
    this.changes.emit(this.pending)
  }
}
