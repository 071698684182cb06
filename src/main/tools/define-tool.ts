import { z } from 'zod'
import type { ToolResult } from '../../shared/chat/tools.ts'
import { truncateText } from '../util/text.ts'
import { type PreparedCall, type Tool, ToolError, type ToolExecutionContext } from './tool.ts'

type JsonSchema = z.core.JSONSchema.JSONSchema
type ValidationIssue = NonNullable<ToolResult['issues']>[number]

interface ToolSpec<Schema extends z.ZodType> extends Omit<Tool, 'parameters' | 'normalizeArguments' | 'prepareCall'> {
  schema: Schema
  prepareCall(args: z.output<Schema>, context: ToolExecutionContext): PreparedCall | Promise<PreparedCall>
}

/** Argument names from other agents' tools that models often use, in lowercase without underscores. */
const ARGUMENT_ALIASES: Record<string, string[]> = {
  path: ['filepath', 'filename', 'file', 'directory', 'dir'],
  content: ['contents', 'text', 'filetext'],
  command: ['cmd'],
  pattern: ['query', 'regex'],
  old_string: ['oldstr', 'oldtext'],
  new_string: ['newstr', 'newtext'],
}

/** Undeclared arguments that are safe to ignore because they cannot affect which files a call modifies. */
const IGNORABLE_ARGUMENT = /^(description|explanation|reason|justification|timeout(ms)?)$/

function normalizeName(name: string): string {
  return name.toLowerCase().replaceAll('_', '')
}

/**
 * Parses a string `value` as JSON if `schema` expects another type: small models quote numbers, booleans and arrays.
 */
function coerceValue(value: unknown, schema: JsonSchema | boolean): unknown {
  if (typeof value !== 'string' || typeof schema !== 'object' || !schema.type || schema.type === 'string') return value
  try {
    return JSON.parse(schema.type === 'boolean' ? value.toLowerCase() : value)
  } catch {
    return value.trim() ? value : undefined
  }
}

function normalizeArguments(args: Record<string, unknown>, { properties = {} }: JsonSchema): Record<string, unknown> {
  const normalized = { ...args }
  for (const [name, schema] of Object.entries(properties)) {
    const acceptedNames = [normalizeName(name), ...(ARGUMENT_ALIASES[name] ?? [])]
    const alias = Object.keys(args).find(
      (key) => !Object.hasOwn(properties, key) && acceptedNames.includes(normalizeName(key)),
    )
    if (alias) delete normalized[alias]
    normalized[name] = coerceValue(args[name] ?? (alias && args[alias]) ?? undefined, schema)
    if (normalized[name] === undefined) delete normalized[name]
  }
  return normalized
}

/**
 * Reports undeclared arguments, because ignoring `append` would overwrite a file and ignoring `cwd` would use the wrong
 * directory.
 */
function findUndeclaredArguments(args: Record<string, unknown>, { properties = {} }: JsonSchema): ValidationIssue[] {
  return Object.entries(args)
    .filter(
      ([name, value]) => value && !Object.hasOwn(properties, name) && !IGNORABLE_ARGUMENT.test(normalizeName(name)),
    )
    .map(([name]) => ({ path: truncateText(name, 100), message: 'is not an argument of this tool' }))
}

/** Creates a tool that derives both its JSON Schema `parameters` and its argument validation from `schema`. */
export function defineTool<Schema extends z.ZodType>({ schema, prepareCall, ...tool }: ToolSpec<Schema>): Tool {
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, {
    io: 'input',
    // Omit the implicit safe-integer bounds to save context tokens.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum
    },
  })
  const usage = Object.keys(parameters.properties ?? {})
    .map((name) => (parameters.required?.includes(name) ? name : `${name} (optional)`))
    .join(', ')
  return {
    ...tool,
    parameters,
    normalizeArguments: (args) => normalizeArguments(args, parameters),
    async prepareCall(args, context): Promise<PreparedCall> {
      const normalized = normalizeArguments(args, parameters)
      const parsed = schema.safeParse(normalized, {
        error: (issue) => (issue.input === undefined ? 'is required' : undefined),
      })
      const issues = [
        ...(parsed.error?.issues ?? []).map(({ path, message }) => ({ path: path.join('.'), message })),
        ...(tool.readOnly ? [] : findUndeclaredArguments(normalized, parameters)),
      ].slice(0, 8)
      if (parsed.success && issues.length === 0) return prepareCall(parsed.data, context)
      const issueSummary = issues.map(({ path, message }) => `${path || 'arguments'}: ${message}`).join('; ')
      throw new ToolError(`Bad arguments. ${issueSummary}. Call ${tool.name} again with: ${usage}.`, issues)
    },
  }
}
