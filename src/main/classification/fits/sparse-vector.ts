/** Nonzero `values` and their `indices`. */
export interface SparseVector {
  indices: Int32Array
  values: Float32Array
}

export function computeSparseDotProduct({ indices, values }: SparseVector, dense: Float32Array): number {
  let total = 0
  for (let i = 0; i < indices.length; i++) total += (values[i] as number) * (dense[indices[i] as number] as number)
  return total
}

export function addScaledSparseVector(total: Float32Array, { indices, values }: SparseVector, weight: number): void {
  for (let i = 0; i < indices.length; i++) {
    const denseIndex = indices[i] as number
    total[denseIndex] = (total[denseIndex] as number) + weight * (values[i] as number)
  }
}
