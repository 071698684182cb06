import type { HookSources } from '../../shared/chat/hooks.ts'
import type { Events } from './api.ts'

export type HookKind = keyof Events | 'runHook' | 'toolHook'

export interface HookWorkerData {
  sources: HookSources
  /**
   * The hooks directory of a workspace file, from which only `sources` may be imported. Null for a global hook file.
   */
  restrictedDirectory: string | null
}

export interface HookWorkerRpc {
  /** Resolves after stdout and stderr are flushed. Also serves as a liveness check. */
  flushOutput(): Promise<void>
  /** Loads the hook file and returns the registered kinds in registration order. */
  loadHooks(): Promise<HookKind[]>
  callHook(callId: number, index: number, context: object, input: unknown): Promise<unknown>
}

export interface HookHostRpc {
  /** Invokes the `original` or `side_question` callback of the call with `callId`. */
  invokeCallback(callId: number, input: unknown): Promise<unknown>
}
