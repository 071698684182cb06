/** The public API for hook files. Turnout copies this file into the hooks directory, so it must have no imports. */

type Awaitable<Value> = Value | Promise<Value>

export interface HookContext {
  /** The canonical path of the conversation's workspace, or null if it has none. */
  workspace: string | null
}

export interface PreRouteContext {
  platform: string
  user_id: string
  chat_id: string
  thread_id: string | null
  chat_type: string
  session_id: string
  session_key: string
  message: string
}

export interface RunContext {
  /** The role name. */
  agent_name: string
  run_id: string
  model_name: string
}

export interface RunConfig {
  system_prompt: string
  /** Messages sent in order after the system prompt. They apply to this run only. */
  preamble_messages: { role: 'System' | 'User'; content: string }[]
  model_settings_overrides: { temperature?: number | undefined; top_p?: number | undefined }
}

export interface RunOutput {
  content: string
  reason: 'Completed' | 'Stopped' | 'Failed'
  usage: { prompt_tokens: number; completion_tokens: number }
}

export interface ToolContext {
  tool_name: string
  agent_name: string
  run_id: string
}

/**
 * Arguments keyed by their declared names. They are not yet validated: the tool validates them after all hooks have
 * run.
 */
export type ToolArgs = Record<string, unknown>

export interface ToolOutput {
  /** The text sent to the model. */
  content: string
  outcome: 'ok' | 'error' | 'denied' | 'blocked' | 'stopped'
  images?: { mediaType: string; base64: string }[]
  exitCode?: number
  truncated?: boolean
  diff?: string
  /** The canonical path of the file that was read, written or edited. */
  path?: string
  issues?: { path: string; message: string }[]
}

/** A string is shorthand for `{ content }`. */
type Answer<Output> = string | (Partial<Output> & { content: string })

export type RunHook = (
  ctx: RunContext & HookContext,
  config: RunConfig,
  original: (config: RunConfig) => Promise<RunOutput>,
) => Awaitable<Answer<RunOutput>>

export type ToolHook = (
  ctx: ToolContext & HookContext,
  args: ToolArgs,
  original: (args: ToolArgs) => Promise<ToolOutput>,
) => Awaitable<Answer<ToolOutput>>

export interface SideAnswer {
  text: string | null
  /** One of `ok`, `empty`, `timeout`, `error` or `refused:<reason>`. */
  outcome: string
}

export interface RequestContext {
  /** Identical in the pre and post events of one request. */
  request_id: string
  session_key: string | null
  session_id: string | null
  run_id: string | null
  /** The requested tier or model. */
  target: string
  message_count: number
  tool_count: number
}

export interface ResponseContext extends RequestContext {
  /** Null if no model served the request. */
  model_name: string | null
  finish_reason: string
  error: string | null
  usage: { prompt_tokens: number; completion_tokens: number; cached_tokens: number | null } | null
  duration_ms: number
}

export interface AuxiliaryContext {
  aux_task: string
  plugin_id?: string
}

/** The routing decision for one model call. */
export interface RouteContext {
  /** The decision id, which matches `decision` in the `route_outcome` event. */
  decision: string
  route: string
  tier: 'efficient' | 'capable'
  source: string
  reason: string
  difficulty: number | null
  score: number
  severity: number
  spinning: number
  exploring: number
  production: number
  ms: number
  /** The role name, or `gateway` for a gateway request. */
  agent_name: string
  session_key: string
  turn: string
}

/** A tier name, or a model id in the format `endpoint/model`. */
export type RouteOverride = { tier: 'efficient' | 'capable' } | { model: string }

/** Observer events. Their handlers are not awaited and their return values are ignored. */
export interface Observed {
  on_session_compact: {
    agent_name: string
    run_id: string
    session_id: string
    summary: string
    tokens_before: number
    tokens_after: number
  }
  post_llm_call: RunContext & {
    session_id: string
    session_key: string
    user_message: string
    assistant_response: string
    side_question_token: string | null
  }
  route: RouteContext
  /** The decision's label in export format, emitted when the turn ends. */
  route_outcome: { decision: string; turn: string | null; outcome: string | null; [field: string]: unknown }
  advisor: {
    decision: string
    route: string
    trigger: string
    verdict: 'approve' | 'redo' | 'failed'
    /** The number of transcript characters omitted from the advisor's input. */
    discarded_chars: number
  }
  pre_api_request: RequestContext
  post_api_request: ResponseContext
  pre_auxiliary_call: RequestContext & AuxiliaryContext
  post_auxiliary_call: ResponseContext & AuxiliaryContext
}

interface Abilities {
  post_llm_call: {
    /** Sends `prompt` to the session's model. Requires the `llm.side_question` capability. */
    side_question(prompt: string, options?: { timeoutSeconds?: number }): Promise<SideAnswer>
  }
}

export type Events = {
  [Name in keyof Observed]: (
    ctx: Observed[Name] & HookContext & (Name extends keyof Abilities ? Abilities[Name] : unknown),
  ) => unknown
} & {
  /** Return `{ decision: 'switch_session', session_id }` to route the message to that session. */
  'message:pre_route': (ctx: PreRouteContext) => unknown
  /** Return `{ tier }` or `{ model }` to override the route for this call. */
  'call:pre_route': (ctx: RouteContext & HookContext) => unknown
  on_run_start: (ctx: RunContext & HookContext) => unknown
  on_run_end: (ctx: RunContext & HookContext, reason: RunOutput['reason']) => unknown
}

declare global {
  interface Turnout {
    /** Registers an event handler. If `handler` throws, the turn continues. */
    on<Name extends keyof Events>(name: Name, handler: Events[Name]): void
    /** Wraps each run. If `hook` throws, the run fails. */
    runHook(hook: RunHook): void
    /** Wraps each tool call. If `hook` throws, the call is blocked. */
    toolHook(hook: ToolHook): void
  }
}
