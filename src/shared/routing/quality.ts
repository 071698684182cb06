import { getRouteStrategy, type Route } from './routes.ts'

/** The `routing.quality` value at which route thresholds are unchanged. */
export const BALANCED_QUALITY = 0.5

/**
 * Returns `route` with thresholds that favor the capable tier if `quality` is above `BALANCED_QUALITY`, and the
 * efficient tier if below.
 */
export function applyQualitySetting(route: Route, quality: number = BALANCED_QUALITY): Route {
  const bias = (quality - BALANCED_QUALITY) / BALANCED_QUALITY
  if (bias === 0) return route
  return getRouteStrategy(route.type).applyQualityBias?.(route, bias) ?? route
}
