import type { EndpointSettings } from '../../../shared/endpoints/endpoint-settings.ts'
import type { Settings } from '../../../shared/settings/settings.ts'
import { findMlx, isAppleSilicon } from './mlx/install.ts'

/** Returns `settings.endpoints`, or the default endpoints if it is unset. */
export function resolveEndpointSettings(
  settings: Settings,
  isAppleSiliconHost = isAppleSilicon(),
): Record<string, EndpointSettings> {
  return (
    settings.endpoints ?? {
      local: { kind: 'ollama' },
      ...(isAppleSiliconHost && findMlx() && { mlx: { kind: 'mlx' } }),
    }
  )
}
