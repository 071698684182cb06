import { z } from 'zod'
import { type McpSaveResult, type McpState, mcpDraftSchema } from '../chat/mcp.ts'
import { defineRequest } from './define-request.ts'

const serverRequestSchema = z.strictObject({ name: z.string() })

export const mcpRequests = {
  'mcp.get': defineRequest(z.undefined()).withResponse<McpState>(),
  /** Starts the enabled servers that are not running, so that their tools can be listed. */
  'mcp.start': defineRequest(z.undefined()).withResponse<void>(),
  'mcp.save': defineRequest(
    z.strictObject({ draft: mcpDraftSchema, editing: z.boolean() }),
  ).withResponse<McpSaveResult>(),
  'mcp.paste': defineRequest(
    z.strictObject({ text: z.string().max(1_000_000, 'Paste up to a million characters.') }),
  ).withResponse<McpSaveResult>(),
  'mcp.toggle': defineRequest(serverRequestSchema.extend({ enabled: z.boolean() })).withResponse<void>(),
  'mcp.reconnect': defineRequest(serverRequestSchema).withResponse<void>(),
  'mcp.remove': defineRequest(serverRequestSchema).withResponse<void>(),
}

export interface McpPushEvents {
  mcp: McpState
}
