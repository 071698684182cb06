import type { EndpointRegistry } from '../endpoints/endpoint-registry.ts'
import { CircuitBreaker } from './circuit-breaker.ts'
import { ReplicaBalancer } from './replica-balancer.ts'
import { TokenCalibration } from './token-calibration.ts'

/** In-memory load, failure and token statistics per model, collected from this process's calls. */
export interface ModelRuntimeStats {
  replicas: ReplicaBalancer
  breaker: CircuitBreaker
  calibration: TokenCalibration
}

export function createModelRuntimeStats(registry: EndpointRegistry): ModelRuntimeStats {
  return { replicas: new ReplicaBalancer(registry), breaker: new CircuitBreaker(), calibration: new TokenCalibration() }
}
