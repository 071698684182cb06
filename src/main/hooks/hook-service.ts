import { z } from 'zod'
import { type HookDirectoryState, SIDE_QUESTION_CAPABILITY } from '../../shared/chat/hooks.ts'
import type { ToolResult } from '../../shared/chat/tools.ts'
import { Emitter } from '../../shared/util/emitter.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { Dispatch } from '../dispatch/types.ts'
import type { Logger } from '../platform/logger.ts'
import type { SettingsFile } from '../settings/settings-file.ts'
import { raceWithAbort, withTimeout } from '../util/timing.ts'
import type {
  Observed,
  RouteContext,
  RouteOverride,
  RunConfig,
  RunContext,
  RunOutput,
  SideAnswer,
  ToolArgs,
  ToolContext,
} from './api.ts'
import { executeRunChain, executeToolChain, type HookChain, ZERO_USAGE } from './hook-chain.ts'
import type { HookCallOptions, HookFile, HookRegistration } from './hook-file.ts'
import { HookLoader } from './hook-loader.ts'
import { createObservedDispatch } from './observed-dispatch.ts'
import type { PreRouteHandler } from './pre-route.ts'
import { parseRouteOverride } from './route-override.ts'
import { collectStatusNotices, findBlockedResult } from './status-notices.ts'
import type { HookKind } from './worker-protocol.ts'

/** Exceeds the default side question timeout of 15 seconds. */
const CLOSE_TIMEOUT_MS = 20_000

const questionSchema = z.object({ prompt: z.string(), timeoutSeconds: z.number().positive().exactOptional() })

interface HookServiceOptions {
  directory: string
  settings: SettingsFile
  log: Logger
  getWorkspace(conversationId: string): string | null
}

/** Implements `ctx.side_question` for the observers of one event. */
type SideQuestionSender = (prompt: string, options: { plugin: string; timeoutSeconds?: number }) => Promise<SideAnswer>

interface HookScope {
  conversationId: string
  signal: AbortSignal
}

/** The interface through which the app invokes user-defined hooks. */
export class HookService {
  /** Errors to display in the chat. Each distinct message is emitted once per conversation. */
  readonly errors = new Emitter<{ conversationId: string; text: string }>()
  readonly changes: Emitter<HookDirectoryState[]>
  readonly loader: HookLoader
  readonly #options: HookServiceOptions
  readonly #reportedErrors = new Set<string>()
  readonly #pendingObservers = new Set<Promise<void>>()

  constructor(options: HookServiceOptions) {
    this.#options = options
    this.loader = new HookLoader(options.directory, options.settings, options.log)
    this.changes = this.loader.changes
  }

  /** Reloads the changed hook files that apply to `conversationId`. */
  reloadHooks(conversationId: string | null): Promise<void> {
    return this.loader.syncWithDisk(this.#getWorkspace(conversationId))
  }

  /**
   * Reloads hooks at the start of a turn and returns the `message:pre_route` handlers. Aborting `signal` cancels the
   * wait for loading.
   */
  async getPreRouteHandlers(conversationId: string, signal = new AbortController().signal): Promise<PreRouteHandler[]> {
    if (!(await this.#waitUntilLoaded({ conversationId, signal }))) return []
    for (const notice of collectStatusNotices(this.loader.getDirectories(this.#getWorkspace(conversationId))))
      this.#reportError(conversationId, notice)
    const timeoutSeconds = this.#options.settings.current.hooks.pre_route_timeout
    return this.#getRegistrations(conversationId, ['message:pre_route']).map((registration) => ({
      name: registration.file.name,
      // The extra second lets the timeout of `signal` fire first and abort the call.
      handleMessage: (context, signal) =>
        runWithRetainedVersions([registration], () =>
          registration.file.callHook(registration, context, { signal, timeoutSeconds: timeoutSeconds + 1, graceMs: 0 }),
        ),
    }))
  }

  /** Rejects if a run hook fails. Never settles while `operation` is running. */
  async runWithHooks(
    scope: HookScope,
    context: RunContext,
    config: RunConfig,
    operation: (config: RunConfig) => Promise<RunOutput>,
  ): Promise<RunOutput> {
    if (!(await this.#waitUntilLoaded(scope))) return { content: '', reason: 'Stopped', usage: ZERO_USAGE }
    const chain = this.#createChain(scope, context, ['runHook', 'on_run_start', 'on_run_end'])
    return runWithRetainedVersions(chain.registrations, () => executeRunChain(chain, config, operation))
  }

  /** Never rejects: a hook failure produces a `blocked` result. */
  async runToolWithHooks(
    scope: HookScope,
    context: ToolContext,
    args: ToolArgs,
    operation: (args: ToolArgs) => Promise<ToolResult>,
  ): Promise<ToolResult> {
    if (!(await this.#waitUntilLoaded(scope)))
      return { content: 'Stopped before the tool ran.', class: 'other', outcome: 'stopped' }
    const blockedResult = findBlockedResult(this.loader.getDirectories(this.#getWorkspace(scope.conversationId)))
    const chain = this.#createChain(scope, context, ['toolHook'])
    return blockedResult ?? runWithRetainedVersions(chain.registrations, () => executeToolChain(chain, args, operation))
  }

  /**
   * Returns the first valid override from the `call:pre_route` handlers. Never rejects: a failing handler is skipped.
   */
  async overrideRoute(
    { conversationId, signal }: { conversationId: string | null; signal: AbortSignal },
    baseContext: RouteContext,
  ): Promise<RouteOverride | null> {
    const settings = this.#options.settings.current
    const registrations = this.#getRegistrations(conversationId, ['call:pre_route'])
    const parseResult = (result: unknown): RouteOverride | null => parseRouteOverride(result, settings)
    const options = { signal, timeoutSeconds: settings.hooks.pre_route_timeout, graceMs: 0, parseResult }
    return runWithRetainedVersions(registrations, async () => {
      for (const registration of registrations) {
        const context = { ...baseContext, workspace: this.#getWorkspace(conversationId) }
        const result = await this.#callFailOpen(conversationId, registration, context, options)
        if (result) return result
      }
      return null
    })
  }

  hasListeners(conversationId: string | null, ...names: HookKind[]): boolean {
    return this.#getRegistrations(conversationId, names).length > 0
  }

  /** `sendSideQuestion` is offered to the observers that have the `llm.side_question` capability. */
  emit<Name extends keyof Observed>(
    conversationId: string | null,
    name: Name,
    context: Observed[Name],
    sendSideQuestion?: SideQuestionSender,
  ): void {
    if (this.hasListeners(conversationId, name))
      void this.#notifyObservers(conversationId, name, context, { sendSideQuestion })
  }

  instrumentDispatch(dispatch: Dispatch): Dispatch {
    return createObservedDispatch(dispatch, {
      hasListeners: (conversationId, names) => this.hasListeners(conversationId, ...names),
      notifyObservers: (conversationId, name, context, predecessor) =>
        this.#notifyObservers(conversationId, name, context, { predecessor }),
    })
  }

  /** Starts reloading hook files when they change on disk. */
  watchFiles(): void {
    this.loader.watchFiles()
  }

  /** Waits up to `timeoutMs` for running observers, then terminates the workers. */
  async close(timeoutMs = CLOSE_TIMEOUT_MS): Promise<void> {
    const drainObservers = async (): Promise<void> => {
      while (this.#pendingObservers.size > 0) await Promise.all(this.#pendingObservers)
    }
    await withTimeout(timeoutMs, drainObservers())
    await this.loader.close()
  }

  #getWorkspace(conversationId: string | null): string | null {
    return conversationId === null ? null : this.#options.getWorkspace(conversationId)
  }

  /**
   * Reloads hooks before each use, so a call cannot bypass a just-saved guard hook. Returns false if `signal` is
   * aborted.
   */
  async #waitUntilLoaded({ conversationId, signal }: HookScope): Promise<boolean> {
    await raceWithAbort(this.reloadHooks(conversationId), signal).catch(() => {})
    return !signal.aborted
  }

  #getRegistrations(conversationId: string | null, kinds: readonly HookKind[]): HookRegistration[] {
    return this.loader
      .getDirectories(this.#getWorkspace(conversationId))
      .flatMap(({ files }) => files.flatMap((file) => file.getRegistrations(kinds)))
  }

  #createChain({ conversationId, signal }: HookScope, baseContext: object, kinds: HookKind[]): HookChain {
    const context = { ...baseContext, workspace: this.#getWorkspace(conversationId) }
    return {
      registrations: this.#getRegistrations(conversationId, kinds),
      context,
      signal,
      notifyObserver: (registration, input) =>
        this.#callFailOpen<void>(conversationId, registration, context, { input, signal }),
    }
  }

  #notifyObservers(
    conversationId: string | null,
    name: keyof Observed,
    baseContext: object,
    {
      predecessor,
      sendSideQuestion,
    }: { predecessor?: Promise<void> | undefined; sendSideQuestion?: SideQuestionSender | undefined },
  ): Promise<void> {
    const registrations = this.#getRegistrations(conversationId, [name])
    const context = { ...baseContext, workspace: this.#getWorkspace(conversationId) }
    const notification = runWithRetainedVersions(registrations, async () => {
      if (predecessor) await predecessor
      for (const registration of registrations) {
        await this.#callFailOpen(conversationId, registration, context, {
          onCallback:
            sendSideQuestion && ((question) => askSideQuestion(registration.file, question, sendSideQuestion)),
        })
      }
    }).finally(() => this.#pendingObservers.delete(notification))
    this.#pendingObservers.add(notification)
    return notification
  }

  async #callFailOpen<Result>(
    conversationId: string | null,
    registration: HookRegistration,
    context: object,
    options: HookCallOptions<Result>,
  ): Promise<Result | undefined> {
    try {
      return await registration.file.callHook(registration, context, options)
    } catch (error) {
      const errorPrefix = `The hook ${registration.file.name} failed in ${registration.kind}`
      this.#options.log.warn(`${errorPrefix}.`)
      if (conversationId !== null)
        this.#reportError(conversationId, `${errorPrefix}, and was skipped: ${getErrorMessage(error)}`)
      return undefined
    }
  }

  #reportError(conversationId: string, text: string): void {
    const key = `${conversationId} ${text}`
    if (this.#reportedErrors.has(key)) return
    this.#reportedErrors.add(key)
    this.errors.emit({ conversationId, text })
  }
}

async function askSideQuestion(
  { settings, plugin }: HookFile,
  question: unknown,
  sendSideQuestion: SideQuestionSender,
): Promise<SideAnswer> {
  if (!settings.capabilities.includes(SIDE_QUESTION_CAPABILITY)) return { text: null, outcome: 'refused:not_granted' }
  const { data } = questionSchema.safeParse(question)
  if (!data) return { text: null, outcome: 'refused:bad_prompt' }
  const { prompt, ...options } = data
  return sendSideQuestion(prompt, { ...options, plugin })
}

/** Prevents a reload from terminating the workers of `registrations` until `operation` settles. */
async function runWithRetainedVersions<Result>(
  registrations: HookRegistration[],
  operation: () => Promise<Result>,
): Promise<Result> {
  const releaseCallbacks = registrations.map(({ version }) => version.acquireReference())
  try {
    return await operation()
  } finally {
    for (const releaseVersion of releaseCallbacks) releaseVersion()
  }
}
