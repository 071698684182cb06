import type { EndpointState } from '../../shared/endpoints/endpoint-state.ts'
import type { SetupState } from '../../shared/endpoints/model-setup.ts'

export const ENDPOINT_STATUS_DISPLAY = {
  checking: { tone: 'neutral', label: 'Checking' },
  up: { tone: 'success', label: 'Up' },
  down: { tone: 'danger', label: 'Down' },
  stopped: { tone: 'neutral', label: 'Stopped' },
  starting: { tone: 'neutral', label: 'Starting' },
  missing: { tone: 'neutral', label: 'Not installed' },
} as const

/**
 * Returns `health`, or the setup status (`stopped`, `starting` or `missing`) if the local Ollama endpoint is down
 * without an error.
 */
export function getEndpointDisplayStatus(
  { name, health }: EndpointState,
  setup?: SetupState | null,
): keyof typeof ENDPOINT_STATUS_DISPLAY {
  if (health !== 'down' || setup?.endpoint !== name || setup.errorMessage) return health
  return setup.ollama === 'stopped' || setup.ollama === 'starting' || setup.ollama === 'missing' ? setup.ollama : health
}
