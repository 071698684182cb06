import { isIPv6 } from 'node:net'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { hasExplicitPort, hasScheme, toConnectableUrl } from '../../address.ts'

export const OLLAMA_PORT = '11434'

/** Returns the local Ollama's base URL. As in Ollama, an invalid `OLLAMA_HOST` is treated as unset. */
export function getLocalOllamaUrl(env: NodeJS.ProcessEnv = process.env): string {
  const value = (env.OLLAMA_HOST ?? '').replace(/^[\s"']+|[\s"']+$/g, '')
  const host = isIPv6(value) ? `[${value}]` : value.replace(/^(?=:)/, '127.0.0.1')
  const url = URL.parse(hasScheme(host) ? host : `http://${host}`)
  if (!url || !/^https?:$/.test(url.protocol)) return `http://127.0.0.1:${OLLAMA_PORT}`
  if (!hasScheme(host) && !hasExplicitPort(host)) url.port = OLLAMA_PORT
  return toConnectableUrl(url)
}

export function getOllamaModelsDirectory(): string {
  return process.env.OLLAMA_MODELS || join(homedir(), '.ollama', 'models')
}
