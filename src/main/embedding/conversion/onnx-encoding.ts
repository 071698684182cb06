/** Encodes the subset of `onnx.proto` that `buildBertGraph` uses. The field numbers are those of that schema. */

export const WIRE_TYPES = { varint: 0, lengthDelimited: 2, fixed32: 5 } as const
const [FLOAT_ATTRIBUTE, INT_ATTRIBUTE] = [1, 2]
const EXTERNAL_DATA_LOCATION = 1
const IR_VERSION = 8

export const DATA_TYPES = { float32: 1, int8: 3, int64: 7 } as const
type DataType = keyof typeof DATA_TYPES

/** The operator set version of each operator domain. */
const OPERATOR_SETS = { '': 17, 'com.microsoft': 1 } as const

export interface OnnxNode {
  domain: keyof typeof OPERATOR_SETS
  operator: string
  /** An empty name omits an optional input. */
  inputs: string[]
  outputs: string[]
  attributes: Record<string, { int: number } | { float: number }>
}

/** A byte range of a file in the directory of the model. */
interface ExternalData {
  location: string
  offset: number
  length: number
}

export interface OnnxTensor {
  name: string
  type: DataType
  shape: number[]
  /** In little-endian byte order. */
  data: Uint8Array | ExternalData
}

interface OnnxValue {
  name: string
  type: DataType
  /** A string names a dimension of variable size. */
  shape: (number | string)[]
}

export interface OnnxGraph {
  name: string
  nodes: OnnxNode[]
  initializers: OnnxTensor[]
  inputs: OnnxValue[]
  output: OnnxValue
}

/** `value` must be a non-negative safe integer. */
function encodeVarint(value: number): number[] {
  return value < 128 ? [value] : [128 + (value % 128), ...encodeVarint(Math.floor(value / 128))]
}

function encodeInteger(field: number, value: number): Uint8Array {
  return Uint8Array.of(...encodeVarint(field * 8 + WIRE_TYPES.varint), ...encodeVarint(value))
}

function encodeFloat(field: number, value: number): Uint8Array {
  return Uint8Array.of(
    ...encodeVarint(field * 8 + WIRE_TYPES.fixed32),
    ...new Uint8Array(Float32Array.of(value).buffer),
  )
}

/** Encodes a string, a byte array or an embedded message from its concatenated `parts`. */
export function encodeBytes(field: number, ...parts: (Uint8Array | string)[]): Uint8Array {
  const payload = Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part) : part)))
  const prefix = Uint8Array.of(...encodeVarint(field * 8 + WIRE_TYPES.lengthDelimited), ...encodeVarint(payload.length))
  return Buffer.concat([prefix, payload])
}

function encodeNode(field: number, { domain, operator, inputs, outputs, attributes }: OnnxNode): Uint8Array {
  return encodeBytes(
    field,
    ...inputs.map((name) => encodeBytes(1, name)),
    ...outputs.map((name) => encodeBytes(2, name)),
    encodeBytes(4, operator),
    ...Object.entries(attributes).map(([name, value]) =>
      encodeBytes(
        5,
        encodeBytes(1, name),
        'int' in value ? encodeInteger(3, value.int) : encodeFloat(2, value.float),
        encodeInteger(20, 'int' in value ? INT_ATTRIBUTE : FLOAT_ATTRIBUTE),
      ),
    ),
    encodeBytes(7, domain),
  )
}

/** Returns the fields of a `TensorProto` that refer to `data`. */
export function encodeExternalData(data: ExternalData): Uint8Array {
  return Buffer.concat([
    ...Object.entries(data).map(([key, value]) => encodeBytes(13, encodeBytes(1, key), encodeBytes(2, `${value}`))),
    encodeInteger(14, EXTERNAL_DATA_LOCATION),
  ])
}

function encodeTensor(field: number, { name, type, shape, data }: OnnxTensor): Uint8Array {
  return encodeBytes(
    field,
    ...shape.map((size) => encodeInteger(1, size)),
    encodeInteger(2, DATA_TYPES[type]),
    encodeBytes(8, name),
    data instanceof Uint8Array ? encodeBytes(9, data) : encodeExternalData(data),
  )
}

function encodeValue(field: number, { name, type, shape }: OnnxValue): Uint8Array {
  const dimensions = shape.map((size) =>
    encodeBytes(1, typeof size === 'number' ? encodeInteger(1, size) : encodeBytes(2, size)),
  )
  const tensorType = encodeBytes(1, encodeInteger(1, DATA_TYPES[type]), encodeBytes(2, ...dimensions))
  return encodeBytes(field, encodeBytes(1, name), encodeBytes(2, tensorType))
}

/** Returns the contents of an `.onnx` file: a `ModelProto` that contains `graph`. */
export function encodeOnnxModel(graph: OnnxGraph): Uint8Array {
  return Buffer.concat([
    encodeInteger(1, IR_VERSION),
    encodeBytes(
      7,
      ...graph.nodes.map((node) => encodeNode(1, node)),
      encodeBytes(2, graph.name),
      ...graph.initializers.map((tensor) => encodeTensor(5, tensor)),
      ...graph.inputs.map((input) => encodeValue(11, input)),
      encodeValue(12, graph.output),
    ),
    ...Object.entries(OPERATOR_SETS).map(([domain, version]) =>
      encodeBytes(8, encodeBytes(1, domain), encodeInteger(2, version)),
    ),
  ])
}
