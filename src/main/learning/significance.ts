/** One-sided critical value for a significance level of 0.01. */
const CRITICAL_Z_SCORE = 2.33

/** One-sided paired z-test. Each element of `differences` is one example's contribution to the score difference. */
export function isSignificantImprovement(differences: readonly number[]): boolean {
  const sum = differences.reduce((total, difference) => total + difference, 0)
  const sumOfSquares = differences.reduce((total, difference) => total + difference ** 2, 0)
  return sum > CRITICAL_Z_SCORE * Math.sqrt(sumOfSquares)
}

/**
 * Returns each example's APGR contribution, up to a common scale: its mean-centered gain multiplied by its centered
 * rank.
 */
export function computeApgrContributions(results: readonly { difficulty: number; gain: number }[]): number[] {
  const meanGain = results.reduce((sum, { gain }) => sum + gain, 0) / results.length
  const ranks = new Map<number, number>()
  let lowerCount = 0
  for (const [difficulty, tiedResults] of [...Map.groupBy(results, (result) => result.difficulty)].sort(
    ([a], [b]) => a - b,
  )) {
    ranks.set(difficulty, (lowerCount + tiedResults.length / 2) / results.length - 0.5)
    lowerCount += tiedResults.length
  }
  return results.map(({ difficulty, gain }) => (gain - meanGain) * (ranks.get(difficulty) as number))
}
