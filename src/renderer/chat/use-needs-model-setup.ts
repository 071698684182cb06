import { useEffect, useState } from 'react'
import { TIERS } from '../../shared/endpoints/models.ts'
import { useEndpointRegistry } from '../state/endpoint-registry.ts'

/**
 * Long enough for a healthy endpoint to list its models, but bounded so that an unresponsive one cannot block the setup
 * screen.
 */
const HEALTH_CHECK_GRACE_MS = 1500

/** Whether no tier has a model. False until the health checks finish or `HEALTH_CHECK_GRACE_MS` elapses. */
export function useNeedsModelSetup(): boolean {
  const hasNoModels = useEndpointRegistry(
    (registry) => registry !== null && TIERS.every((tier) => registry.tiers[tier].length === 0),
  )
  const isChecking = useEndpointRegistry(
    (registry) => registry?.endpoints.some(({ health }) => health === 'checking') ?? true,
  )
  const [isGracePeriodOver, setIsGracePeriodOver] = useState(false)
  if (!isChecking && !isGracePeriodOver) setIsGracePeriodOver(true)
  useEffect(() => {
    const timer = setTimeout(() => setIsGracePeriodOver(true), HEALTH_CHECK_GRACE_MS)
    return () => clearTimeout(timer)
  }, [])
  return hasNoModels && isGracePeriodOver
}
