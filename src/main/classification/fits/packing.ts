/** A float array quantized to 8 or 16 bits relative to its largest magnitude, and encoded as Base64. */
export interface PackedArray {
  step: number
  bits: 8 | 16
  data: string
}

const ARRAY_TYPES = { 8: Int8Array, 16: Int16Array }

export function packArray(values: Float32Array, bits: PackedArray['bits']): PackedArray {
  const step = values.reduce((max, value) => Math.max(max, Math.abs(value)), 0) / (2 ** (bits - 1) - 1) || 1
  const quantized = new ARRAY_TYPES[bits](values.map((value) => Math.round(value / step)))
  return { step, bits, data: new Uint8Array(quantized.buffer).toBase64() }
}

export function unpackArray({ step, bits, data }: PackedArray): Float32Array {
  const { buffer } = Uint8Array.fromBase64(data)
  return new Float32Array(new ARRAY_TYPES[bits](buffer)).map((value) => value * step)
}

export function concatVectors(vectors: readonly Float32Array[]): Float32Array {
  const dimensions = vectors[0]?.length ?? 0
  const matrix = new Float32Array(vectors.length * dimensions)
  for (const [i, vector] of vectors.entries()) matrix.set(vector, i * dimensions)
  return matrix
}

/** Memoizes `unpackFit` by the object identity of `fit`. */
export function memoizeByFit<Fit extends object, Model>(unpackFit: (fit: Fit) => Model): (fit: Fit) => Model {
  const models = new WeakMap<Fit, Model>()
  return (fit) => models.getOrInsertComputed(fit, unpackFit)
}
