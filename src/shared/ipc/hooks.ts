import { z } from 'zod'
import type { HookDirectoryState, HookExample, HookSources } from '../chat/hooks.ts'
import { defineRequest } from './define-request.ts'

const idSchema = z.string().min(1).max(4096)

export const hookRequests = {
  'hooks.get': defineRequest(z.undefined()).withResponse<HookDirectoryState[]>(),
  /** Rescans the hook directories, including the one in the workspace of `conversationId`. */
  'hooks.scan': defineRequest(z.strictObject({ conversationId: idSchema.nullable() })).withResponse<void>(),
  'hooks.getSources': defineRequest(z.strictObject({ id: idSchema })).withResponse<HookSources>(),
  /** Rejects if `hash` does not match the current content. */
  'hooks.trust': defineRequest(z.strictObject({ id: idSchema, hash: idSchema })).withResponse<void>(),
  'hooks.retry': defineRequest(z.strictObject({ id: idSchema })).withResponse<void>(),
  'hooks.reveal': defineRequest(z.strictObject({ workspace: idSchema.nullable() })).withResponse<void>(),
  'hooks.listExamples': defineRequest(z.undefined()).withResponse<HookExample[]>(),
  'hooks.installExample': defineRequest(z.strictObject({ name: idSchema })).withResponse<void>(),
}

export interface HookPushEvents {
  hooks: HookDirectoryState[]
}
