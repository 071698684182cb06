import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser'
import { parseArgsStringToArgv } from 'string-argv'
import { z } from 'zod'
import type { McpDraft } from '../../../shared/chat/mcp.ts'
import { isObject } from '../../../shared/util/is-object.ts'

const scalarSchema = z.union([z.string(), z.number(), z.boolean()]).transform(String)
/**
 * Drops entries with an empty or null value. A placeholder such as `${input:key}` becomes an empty string, so that the
 * UI prompts for that secret.
 */
const secretMapSchema = z
  .record(z.string(), scalarSchema.nullable())
  .transform((record) =>
    Object.fromEntries(
      Object.entries(record).flatMap(([key, value]) => (value ? [[key, /\$\{.+\}/.test(value) ? '' : value]] : [])),
    ),
  )
  .nullish()

const entrySchema = z.object({
  name: z.string().optional(),
  command: z.union([z.string(), z.array(z.string())]).nullish(),
  args: z.array(scalarSchema).nullish(),
  cwd: z.string().nullish(),
  url: z.string().optional(),
  serverUrl: z.string().optional(),
  httpUrl: z.string().optional(),
  baseUrl: z.string().optional(),
  env: secretMapSchema,
  environment: secretMapSchema,
  headers: secretMapSchema,
  enabled: z.boolean().optional(),
  disabled: z.boolean().optional(),
})

function parseJson(input: string): unknown {
  const unfenced = /^[ \t]*```[^\n]*\n([\s\S]*?)^[ \t]*```/m.exec(input)?.[1] ?? input
  // Normalize the no-break spaces and typographic quotes in text copied from web pages and word processors.
  const normalized = unfenced.replace(/[\u00a0\u200b]/g, ' ').trim()
  const body = normalized.includes('"') ? normalized : normalized.replace(/[“”]/g, '"')
  const source = /^(\/\/.*\n\s*)*"/.test(body) ? `{${body}\n}` : body.replace(/,$/, '')
  const errors: ParseError[] = []
  const value: unknown = parse(source, errors, { allowTrailingComma: true })
  const [parseError] = errors
  if (!parseError) return value
  const description = printParseErrorCode(parseError.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase()
  throw new Error(
    `The configuration is not JSON: ${description} on line ${source.slice(0, parseError.offset).split('\n').length}.`,
  )
}

function toDraft(name: string | null, value: unknown): McpDraft {
  const parsed = entrySchema.safeParse(value)
  const issue = parsed.error?.issues[0]
  if (!parsed.success) throw new Error(`${[name, ...(issue?.path ?? [])].filter(Boolean).join('.')}: ${issue?.message}`)
  const entry = parsed.data
  const commandValue = entry.command ?? []
  // `command` may be a full command line. Split it only if it starts with a bare program name, because paths may
  // contain spaces.
  const isCommandLine = typeof commandValue === 'string' && !entry.args?.length && /^[\w.-]+\s/.test(commandValue)
  const [command, ...leadingArgs] = isCommandLine ? parseArgsStringToArgv(commandValue) : [commandValue].flat()
  const args = [...leadingArgs, ...(entry.args ?? [])]
  const url = entry.url ?? entry.serverUrl ?? entry.httpUrl ?? entry.baseUrl
  const program = args.find((arg) => !arg.startsWith('-')) ?? command ?? ''
  const inferredName = URL.parse(url ?? '')?.hostname ?? program.split(/[/\\]/).at(-1)?.split('@')[0]
  return {
    name: name ?? entry.name ?? (inferredName || 'server'),
    ...(command ? { command } : { url }),
    args,
    cwd: entry.cwd || undefined,
    env: entry.env ?? entry.environment ?? {},
    headers: entry.headers ?? {},
    enabled: entry.enabled ?? !entry.disabled,
  }
}

/**
 * Parses server drafts from `input`, a JSON snippet from a server's documentation or another MCP client's
 * configuration.
 */
export function parseMcpConfig(input: string): McpDraft[] {
  const isServerEntry = (value: Record<string, unknown>): boolean =>
    ['command', 'url', 'serverUrl', 'httpUrl', 'baseUrl'].some((key) => key in value && !isObject(value[key]))
  let config = parseJson(input)
  if (isObject(config) && isServerEntry(config)) return [toDraft(null, config)]
  for (const wrapperKey of ['mcp', 'mcpServers', 'mcp_servers', 'servers']) {
    const inner = isObject(config) && config[wrapperKey]
    if (isObject(inner) && !isServerEntry(inner)) config = inner
  }
  const entries = isObject(config) ? Object.entries(config) : []
  if (entries.length === 0)
    throw new Error('The configuration defines no server. Expected JSON such as {"mcpServers": {"name": {…}}}.')
  return entries.map(([name, value]) => toDraft(name, value))
}
