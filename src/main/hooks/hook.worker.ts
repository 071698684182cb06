import { basename } from 'node:path'
import { workerData } from 'node:worker_threads'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { serveWorker } from '../platform/workers/serve-worker.ts'
import type { Events } from './api.ts'
import { importSources } from './import-sources.ts'
import type { HookHostRpc, HookKind, HookWorkerData, HookWorkerRpc } from './worker-protocol.ts'

type Handler = (...input: unknown[]) => unknown

const EVENT_NAMES = Object.keys({
  'message:pre_route': true,
  'call:pre_route': true,
  route: true,
  route_outcome: true,
  advisor: true,
  on_run_start: true,
  on_run_end: true,
  on_session_compact: true,
  post_llm_call: true,
  pre_api_request: true,
  post_api_request: true,
  pre_auxiliary_call: true,
  post_auxiliary_call: true,
} satisfies Record<keyof Events, true>)

const hookData: HookWorkerData = workerData
const registrations: { kind: HookKind; handler: Handler }[] = []
let isLoaded = false

function registerHandler(kind: HookKind, handler: unknown): void {
  if (isLoaded) throw new Error('hooks can be registered only while the file loads')
  if (typeof handler !== 'function') throw new Error(`${kind} needs a function`)
  registrations.push({ kind, handler: handler as Handler })
}

const turnout: Turnout = {
  on(name, handler): void {
    if (!EVENT_NAMES.includes(name))
      throw new Error(`there is no event "${name}"; choose from ${EVENT_NAMES.join(', ')}`)
    registerHandler(name, handler)
  },
  runHook: (hook) => registerHandler('runHook', hook),
  toolHook: (hook) => registerHandler('toolHook', hook),
}

/** Converts any thrown value to an `Error` whose message includes the hook's file name and line number. */
function addSourceLocation(error: unknown): Error {
  const stack = (error instanceof Error && error.stack) || ''
  const frame = stack.split('\n').find((line) => /^\s+at /.test(line)) ?? ''
  const file = hookData.sources.files.find(({ path }) => frame.includes(`${path}:`))
  const line = /:(\d+):\d+\)?$/.exec(frame)?.[1]
  return new Error(getErrorMessage(error).trim() + (file && line ? ` (${basename(file.path)}, line ${line})` : ''))
}

async function loadHooks(): Promise<HookKind[]> {
  const factory = await importSources(hookData)
  if (typeof factory !== 'function') {
    throw new Error('its default export must be a function; start the name of a file that is no hook with "_"')
  }
  await factory(turnout)
  isLoaded = true
  return registrations.map(({ kind }) => kind)
}

/** Makes `output` stringify to its `content`, so string concatenation never sends "[object Object]" to the model. */
function defineToString(output: unknown): unknown {
  return Object.defineProperty(output, 'toString', { value: () => (output as { content: string }).content })
}

async function callHook(callId: number, index: number, context: object, input: unknown): Promise<unknown> {
  const { kind, handler } = registrations[index] as (typeof registrations)[number]
  if (kind === 'runHook' || kind === 'toolHook') {
    let isOriginalCalled = false
    return handler(context, input, (modifiedInput: unknown = input) => {
      if (isOriginalCalled) throw new Error('original can be called only once')
      isOriginalCalled = true
      const output = host.invokeCallback(callId, modifiedInput).then(defineToString)
      // Prevent an unhandled rejection from terminating the worker if the hook does not await `output`.
      output.catch(() => {})
      return output
    })
  }
  if (kind === 'message:pre_route' || kind === 'call:pre_route') return handler(context)
  const askSideQuestion = (prompt: unknown, options?: object): Promise<unknown> =>
    host.invokeCallback(callId, { ...options, prompt })
  await handler(kind === 'post_llm_call' ? { ...context, side_question: askSideQuestion } : context, input)
  return undefined
}

const rethrowWithLocation = (error: unknown): never => {
  throw addSourceLocation(error)
}
const flushStream = (stream: NodeJS.WriteStream): Promise<unknown> =>
  new Promise((resolve) => stream.write('', resolve))

const host = serveWorker<HookHostRpc>({
  flushOutput: async () => void (await Promise.all([process.stdout, process.stderr].map(flushStream))),
  loadHooks: () => loadHooks().catch(rethrowWithLocation),
  callHook: (...input) => callHook(...input).catch(rethrowWithLocation),
} satisfies HookWorkerRpc)
