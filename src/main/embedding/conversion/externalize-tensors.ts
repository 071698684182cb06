import { readFileSync, writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import { encodeBytes, encodeExternalData, WIRE_TYPES } from './onnx-encoding.ts'

const [GRAPH_FIELD, INITIALIZER_FIELD, RAW_DATA_FIELD] = [7, 5, 9]
/** Smaller tensors stay in the graph, because shape inference cannot read external data. */
const MIN_EXTERNAL_BYTES = 4096
const DATA_ALIGNMENT = 64

/**
 * Copies the ONNX model at `inputPath` to `outputPath`, and moves its large tensors unchanged to `<outputPath>.data`.
 * ONNX Runtime memory-maps that file, which halves the resident memory.
 */
export function externalizeTensors(inputPath: string, outputPath: string): void {
  const dataPath = `${outputPath}.data`
  const chunks: Uint8Array[] = []
  let dataLength = 0
  const moveRawData = (rawData: Uint8Array): Uint8Array => {
    if (rawData.length < MIN_EXTERNAL_BYTES) return encodeBytes(RAW_DATA_FIELD, rawData)
    const offset = Math.ceil(dataLength / DATA_ALIGNMENT) * DATA_ALIGNMENT
    chunks.push(new Uint8Array(offset - dataLength), rawData)
    dataLength = offset + rawData.length
    return encodeExternalData({ location: basename(dataPath), offset, length: rawData.length })
  }
  const rewriteTensor = (tensor: Uint8Array): Uint8Array =>
    encodeBytes(INITIALIZER_FIELD, replaceField(tensor, RAW_DATA_FIELD, moveRawData))
  const rewriteGraph = (graph: Uint8Array): Uint8Array =>
    encodeBytes(GRAPH_FIELD, replaceField(graph, INITIALIZER_FIELD, rewriteTensor))
  writeFileSync(outputPath, replaceField(readFileSync(inputPath), GRAPH_FIELD, rewriteGraph), { flush: true })
  writeFileSync(dataPath, Buffer.concat(chunks), { flush: true })
}

/**
 * Replaces each length-delimited `field` of the protobuf `message` with the fields that `encodeReplacement` returns for
 * its payload. They come last, so they override any earlier value of a scalar field.
 */
function replaceField(
  message: Uint8Array,
  field: number,
  encodeReplacement: (payload: Uint8Array) => Uint8Array,
): Uint8Array {
  let offset = 0
  const readVarint = (): number => {
    const byte = message[offset++]
    if (byte === undefined) throw new Error('The ONNX file is truncated.')
    return byte < 128 ? byte : byte - 128 + 128 * readVarint()
  }
  const keptFields: Uint8Array[] = []
  const replacements: Uint8Array[] = []
  while (offset < message.length) {
    const start = offset
    const tag = readVarint()
    const wireType = tag % 8
    let length = 0
    if (wireType === WIRE_TYPES.varint) readVarint()
    else if (wireType === WIRE_TYPES.lengthDelimited) length = readVarint()
    else length = wireType === WIRE_TYPES.fixed32 ? 4 : 8
    offset += length
    if (tag === field * 8 + WIRE_TYPES.lengthDelimited)
      replacements.push(encodeReplacement(message.subarray(offset - length, offset)))
    else keptFields.push(message.subarray(start, offset))
  }
  return Buffer.concat([...keptFields, ...replacements])
}
