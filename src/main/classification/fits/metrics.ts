/** Returns the fraction of `results` where `predicted` equals `role`, or NaN if `results` is empty. */
export function computeAccuracy(results: readonly { predicted: string | undefined; role: string }[]): number {
  return results.filter(({ predicted, role }) => predicted === role).length / results.length
}

/**
 * Returns the average performance gap recovered (APGR) over all fractions of capable-tier calls. Random ordering scores
 * 0.5. Returns NaN unless the capable tier's total gain is positive.
 */
export function computeApgr(
  results: readonly { difficulty: number; efficient_ok: boolean; capable_ok: boolean }[],
): number {
  let cumulativeGain = 0
  let area = 0
  // No threshold separates equal scores, so group ties to make the result independent of their order.
  for (const [, tiedResults] of [...Map.groupBy(results, (result) => result.difficulty)].sort(([a], [b]) => b - a)) {
    const gain = tiedResults.reduce((sum, result) => sum + Number(result.capable_ok) - Number(result.efficient_ok), 0)
    area += tiedResults.length * (cumulativeGain + gain / 2)
    cumulativeGain += gain
  }
  return cumulativeGain > 0 ? area / cumulativeGain / results.length : Number.NaN
}
