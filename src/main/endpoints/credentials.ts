import type { EndpointSettings } from '../../shared/endpoints/endpoint-settings.ts'
import { ModelError } from '../llm/chat-types.ts'
import type { SecretStore } from '../settings/secret-store.ts'

/** Returns the name of the environment variable that supplies a header value when no keychain is available. */
function getHeaderEnvName(endpointName: string, headerName: string): string {
  return `TURNOUT_HEADER_${endpointName}_${headerName}`.toUpperCase().replace(/\W/g, '_')
}

function validateSecret(secret: string, label: string): string {
  if (/[^ -~]/.test(secret))
    throw new ModelError('auth', `${label} contains a character outside printable ASCII. Copy it again.`)
  return secret
}

interface CredentialOwner {
  name: string
  url: string
  settings: EndpointSettings
}

/** The value in `secrets` takes precedence over the environment variable. */
export async function resolveHeaderValue(
  { name, url, settings }: CredentialOwner,
  headerName: string,
  secrets: Pick<SecretStore, 'get'>,
): Promise<string | null> {
  const storedValue = settings.url ? await secrets.get(name, url, headerName) : null
  return storedValue || process.env[getHeaderEnvName(name, headerName)]?.trim() || null
}

/** Returns the `authorization` header for the API key plus the custom headers, which override it. */
export async function resolveAuthHeaders(
  owner: CredentialOwner,
  secrets: Pick<SecretStore, 'get'>,
): Promise<Record<string, string>> {
  const { name, url, settings } = owner
  const apiKey = process.env[settings.api_key_env ?? '']?.trim() || (settings.url ? await secrets.get(name, url) : null)
  const headers: Record<string, string> = apiKey ? { authorization: `Bearer ${validateSecret(apiKey, 'The key')}` } : {}
  for (const headerName of settings.headers ?? []) {
    const value = await resolveHeaderValue(owner, headerName, secrets)
    if (!value) {
      throw new ModelError(
        'auth',
        `The header ${headerName} has no value. Edit ${name}, or set ${getHeaderEnvName(name, headerName)}.`,
      )
    }
    headers[headerName.toLowerCase()] = validateSecret(value, `The header ${headerName}`)
  }
  return headers
}
