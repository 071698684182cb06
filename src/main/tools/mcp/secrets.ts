import type { McpSecret } from '../../../shared/chat/mcp-secrets.ts'
import type { SecretStore } from '../../settings/secret-store.ts'

export async function readMcpSecrets(
  secrets: SecretStore,
  requiredSecrets: McpSecret[],
): Promise<Record<string, string>> {
  const entries = requiredSecrets.map(async ({ key, account, variable }) => {
    const value = (await secrets.readSecret(account)) ?? process.env[variable]
    if (value === undefined)
      throw new Error(
        `Secret "${key}" has no value. Enter it in the server's settings, or set the environment variable ${variable}.`,
      )
    return [key, value]
  })
  return Object.fromEntries(await Promise.all(entries))
}

/**
 * Masks `values` in `text`, because servers echo keys in error messages. Skips values under 6 characters, such as the
 * flag `1`, which would match unrelated text.
 */
export function redactSecrets(text: string, values: string[]): string {
  const substrings = values
    .flatMap((value) => [value, value.replace(/^\w+ /, '')])
    .filter((substring) => substring.length >= 6)
  return substrings.reduce((redacted, substring) => redacted.replaceAll(substring, '[hidden]'), text)
}
