import { listMcpSecrets } from '../../../shared/chat/mcp-secrets.ts'
import type { Settings } from '../../../shared/settings/settings.ts'

const INTERNAL_VARIABLE =
  /^(TURNOUT_TOKEN$|TURNOUT_(MCP|HEADER)_|ELECTRON_|CHROME_DESKTOP$|ORIGINAL_XDG_CURRENT_DESKTOP$)/
/** Always inherited, even if an MCP server lists one of these names in its `env`. */
const ESSENTIAL_VARIABLE = /^(HOME|USER|SHELL|LANG|TMPDIR|TEMP|APPDATA|USERPROFILE|SYSTEMROOT)$/

/** Returns `process.env` without configured secrets and internal variables, with PATH set to `searchPath`. */
export function buildCommandEnvironment({ endpoints, mcp_servers }: Settings, searchPath: string): NodeJS.ProcessEnv {
  const apiKeyVariables = Object.values(endpoints ?? {}).flatMap(({ api_key_env }) => api_key_env ?? [])
  const secrets = Object.entries(mcp_servers).flatMap(([name, server]) => listMcpSecrets(name, server))
  // Compare in uppercase, because environment variable names are case-insensitive on Windows.
  const excludedNames = new Set(
    ['PATH', ...apiKeyVariables, ...secrets.map(({ variable }) => variable)].map((name) => name.toUpperCase()),
  )
  const isInheritable = (name: string): boolean =>
    ESSENTIAL_VARIABLE.test(name) || !(excludedNames.has(name) || INTERNAL_VARIABLE.test(name))
  const inherited = Object.entries(process.env).filter(([name]) => isInheritable(name.toUpperCase()))
  return { ...Object.fromEntries(inherited), PATH: searchPath, NO_COLOR: '1', PAGER: 'cat', GIT_TERMINAL_PROMPT: '0' }
}
