import { randomUUID } from 'node:crypto'
import type { ToolCall } from '../../shared/endpoints/models.ts'
import { isObject } from '../../shared/util/is-object.ts'

/** For servers that return tool calls without an id. */
export function createToolCallId(): string {
  return `call_${randomUUID().slice(0, 8)}`
}

/** Returns `{}` unless `call.arguments` is a JSON object, because servers reject a history with malformed arguments. */
export function parseToolCallArguments(call: ToolCall): Record<string, unknown> {
  try {
    const value = JSON.parse(call.arguments)
    return isObject(value) ? value : {}
  } catch {
    return {}
  }
}
