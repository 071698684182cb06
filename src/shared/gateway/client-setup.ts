import type { EndpointRegistryState } from '../endpoints/endpoint-state.ts'
import { isSameModel } from '../endpoints/model-setup.ts'
import type { Tier } from '../endpoints/models.ts'

export const GATEWAY_CLIENTS = {
  claude: 'Claude Code',
  codex: 'Codex',
  opencode: 'opencode',
  python: 'OpenAI Python',
  node: 'OpenAI Node',
} as const
export type GatewayClient = keyof typeof GATEWAY_CLIENTS

interface SetupValues {
  /** Base URL without `/v1`. */
  url: string
  token: string
  route: string
  /** Context window in tokens; null if no endpoint has reported one. */
  window: number | null
  shell: 'posix' | 'powershell'
}

/** Clients reserve this many context tokens for the reply, so it is capped at a quarter of `contextWindow`. */
function getOutputTokenLimit(contextWindow: number): number {
  return Math.min(32_000, Math.floor(contextWindow / 4))
}

/** Uses the maximum across `tiers`, because a request that overflows one model fails over to another. */
export function getLargestContextWindow(registryState: EndpointRegistryState, tiers: readonly Tier[]): number | null {
  const ids = tiers.flatMap((tier) => registryState.tiers[tier])
  const windows = registryState.endpoints.flatMap(({ name, models }) =>
    models
      .filter((model) => ids.some((id) => isSameModel(id, `${name}/${model.name}`)))
      .map(({ window: contextWindow }) => contextWindow ?? 0),
  )
  return Math.max(0, ...windows) || null
}

function formatShellCommand(
  shell: SetupValues['shell'],
  env: Record<string, string | number>,
  lines: string[][],
): string {
  const isPosix = shell === 'posix'
  // PowerShell also treats typographic single quotes as string delimiters.
  const quoteArgument = (text: string): string =>
    `'${isPosix ? text.replaceAll("'", `'\\''`) : text.replace(/['‘-‛]/g, '$&$&')}'`
  const formatArgument = (text: string): string =>
    (isPosix ? /^[\w./:=-]+$/ : /^[\w-]+$/).test(text) ? text : quoteArgument(text)
  const commandLine = lines
    .map((commandArguments) => commandArguments.map(formatArgument).join(' '))
    .join(isPosix ? ' \\\n  ' : ' `\n  ')
  const variables = Object.entries(env).map(([name, value]) =>
    isPosix ? `${name}=${formatArgument(String(value))} \\` : `$env:${name} = ${quoteArgument(String(value))}`,
  )
  return [...variables, commandLine].join('\n')
}

function formatClaudeSetup({ url, token, route, window: contextWindow, shell }: SetupValues): string {
  const env = {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_AUTH_TOKEN: token,
    ANTHROPIC_MODEL: route,
    // Sub-agents and background tasks select a model by family.
    ANTHROPIC_DEFAULT_OPUS_MODEL: route,
    ANTHROPIC_DEFAULT_SONNET_MODEL: route,
    ANTHROPIC_DEFAULT_HAIKU_MODEL: route,
    ...(contextWindow && {
      CLAUDE_CODE_MAX_CONTEXT_TOKENS: contextWindow,
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: getOutputTokenLimit(contextWindow),
    }),
    CLAUDE_CODE_ATTRIBUTION_HEADER: 0,
    CLAUDE_CODE_GATEWAY_HINT_HEADERS: 1,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1,
  }
  return formatShellCommand(shell, env, [['claude']])
}

function formatCodexSetup({ url, token, route, window: contextWindow, shell }: SetupValues): string {
  const options = [
    'model_provider=turnout',
    'model_providers.turnout.name=Turnout',
    `model_providers.turnout.base_url=${url}/v1`,
    'model_providers.turnout.wire_api=responses',
    'model_providers.turnout.env_key=TURNOUT_TOKEN',
    ...(contextWindow ? [`model_context_window=${contextWindow}`] : []),
  ]
  const lines = [['codex', '--model', route], ...options.map((option) => ['-c', option])]
  return formatShellCommand(shell, { TURNOUT_TOKEN: token }, lines)
}

function formatOpencodeSetup({ url, token, route, window: contextWindow, shell }: SetupValues): string {
  const turnout = {
    npm: '@ai-sdk/openai-compatible',
    name: 'Turnout',
    options: { baseURL: `${url}/v1`, apiKey: '{env:TURNOUT_TOKEN}' },
    models: {
      [route]: contextWindow ? { limit: { context: contextWindow, output: getOutputTokenLimit(contextWindow) } } : {},
    },
  }
  const config = JSON.stringify({ model: `turnout/${route}`, provider: { turnout } }, null, 2)
  return formatShellCommand(shell, { TURNOUT_TOKEN: token, OPENCODE_CONFIG_CONTENT: config }, [['opencode']])
}

const toStringLiteral = JSON.stringify

function formatPythonSetup({ url, token, route }: SetupValues): string {
  return `from openai import OpenAI

client = OpenAI(
    base_url=${toStringLiteral(`${url}/v1`)},
    api_key=${toStringLiteral(token)},
)
reply = client.chat.completions.create(
    model=${toStringLiteral(route)},
    messages=[{"role": "user", "content": "Hello"}],
)
print(reply.choices[0].message.content)`
}

function formatNodeSetup({ url, token, route }: SetupValues): string {
  return `import OpenAI from "openai"

const client = new OpenAI({
  baseURL: ${toStringLiteral(`${url}/v1`)},
  apiKey: ${toStringLiteral(token)},
})
const reply = await client.chat.completions.create({
  model: ${toStringLiteral(route)},
  messages: [{ role: "user", content: "Hello" }],
})
console.log(reply.choices[0].message.content)`
}

/**
 * Returns a shell command or code snippet that connects `client` to the gateway without modifying its configuration
 * files.
 */
export function formatClientSetup(client: GatewayClient, values: SetupValues): string {
  return {
    claude: formatClaudeSetup,
    codex: formatCodexSetup,
    opencode: formatOpencodeSetup,
    python: formatPythonSetup,
    node: formatNodeSetup,
  }[client](values)
}
