export interface QuantizedMatrix {
  values: Int8Array
  /** The original of a value is approximately its product with the scale of its row. */
  scales: Float32Array
}

/** Quantizes each row of the row-major `matrix` symmetrically, to integers from `-maxMagnitude` to `maxMagnitude`. */
export function quantizeRows(matrix: Float32Array, columnCount: number, maxMagnitude: number): QuantizedMatrix {
  const values = new Int8Array(matrix.length)
  const scales = new Float32Array(matrix.length / columnCount)
  for (let row = 0; row < scales.length; row++) {
    const start = row * columnCount
    const end = start + columnCount
    let rowMagnitude = 0
    for (let i = start; i < end; i++) rowMagnitude = Math.max(rowMagnitude, Math.abs(matrix[i] as number))
    const scale = rowMagnitude / maxMagnitude || 1
    scales[row] = scale
    for (let i = start; i < end; i++) values[i] = Math.floor((matrix[i] as number) / scale + 0.5)
  }
  return { values, scales }
}

export function transposeMatrix(matrix: Int8Array, columnCount: number): Int8Array {
  const rowCount = matrix.length / columnCount
  const transposed = new Int8Array(matrix.length)
  for (let row = 0; row < rowCount; row++) {
    for (let column = 0; column < columnCount; column++) {
      transposed[column * rowCount + row] = matrix[row * columnCount + column] as number
    }
  }
  return transposed
}
