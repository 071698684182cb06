/** An embedding vector, L2-normalized unless documented otherwise. */
export type Vector = Float32Array

export function computeDotProduct(a: Vector, b: Vector): number {
  let total = 0
  for (let i = 0; i < a.length; i++) total += (a[i] as number) * (b[i] as number)
  return total
}

/** Returns the L2-normalized sum of `vectors`. */
export function computeCentroid(vectors: readonly Vector[]): Vector {
  const total = new Float32Array(vectors[0]?.length ?? 0)
  for (const vector of vectors) addScaledVector(total, vector, 1)
  const norm = Math.sqrt(computeDotProduct(total, total)) || 1
  return total.map((value) => value / norm)
}

export function addScaledVector(total: Vector, vector: Vector, weight: number): void {
  for (let i = 0; i < total.length; i++) total[i] = (total[i] as number) + weight * (vector[i] as number)
}

/** Returns a subarray view for each row of the row-major `matrix`. */
export function splitVectors(matrix: Float32Array, dimensions: number): Vector[] {
  return Array.from({ length: matrix.length / dimensions }, (_, i) =>
    matrix.subarray(i * dimensions, (i + 1) * dimensions),
  )
}

/** Returns one vector per element of `texts`, in the same order. */
export type EmbedTexts = (texts: readonly string[]) => Promise<Vector[]>
