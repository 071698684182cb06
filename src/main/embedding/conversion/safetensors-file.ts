import { readSync } from 'node:fs'

const HEADER_LENGTH_BYTES = 8

interface TensorEntry {
  dtype: string
  shape: number[]
  data_offsets: [start: number, end: number]
}

/** Reads float32 tensors from an open safetensors file, without loading the whole file. */
export class SafetensorsFile {
  readonly #fileDescriptor: number
  readonly #entries: Record<string, TensorEntry>
  readonly #dataOffset: number

  constructor(fileDescriptor: number) {
    this.#fileDescriptor = fileDescriptor
    const headerLength = Number(new DataView(this.#readBytes(0, HEADER_LENGTH_BYTES)).getBigUint64(0, true))
    this.#entries = JSON.parse(new TextDecoder().decode(this.#readBytes(HEADER_LENGTH_BYTES, headerLength)))
    this.#dataOffset = HEADER_LENGTH_BYTES + headerLength
  }

  /** Returns elements `start` to `end` (exclusive, clamped) of the flattened tensor `name`. */
  readTensor(name: string, start = 0, end = Number.POSITIVE_INFINITY): Float32Array {
    const entry = this.#entries[name]
    if (entry?.dtype !== 'F32') throw new Error(`The safetensors file has no F32 tensor "${name}".`)
    const [tensorStart, tensorEnd] = entry.data_offsets
    const byteStart = tensorStart + start * Float32Array.BYTES_PER_ELEMENT
    const byteEnd = Math.min(tensorEnd, tensorStart + end * Float32Array.BYTES_PER_ELEMENT)
    return new Float32Array(this.#readBytes(this.#dataOffset + byteStart, byteEnd - byteStart))
  }

  #readBytes(offset: number, length: number): ArrayBuffer {
    const bytes = new Uint8Array(length)
    if (readSync(this.#fileDescriptor, bytes, 0, length, offset) < length) {
      throw new Error(`The safetensors file is truncated: expected at least ${offset + length} bytes.`)
    }
    return bytes.buffer
  }
}
