import { DATA_TYPES, type OnnxGraph, type OnnxNode, type OnnxTensor } from './onnx-encoding.ts'
import { quantizeRows, transposeMatrix } from './quantization.ts'
import type { SafetensorsFile } from './safetensors-file.ts'

/** The fields of a BERT `config.json` that determine the graph. The activation must be GELU. */
export interface BertConfig {
  hidden_size: number
  num_attention_heads: number
  num_hidden_layers: number
  layer_norm_eps: number
  vocab_size: number
}

/** Stores the concatenated `chunks` as external data, and returns their range. */
export type WriteTensorData = (chunks: Iterable<Int8Array>) => OnnxTensor['data']

/**
 * Without VNNI, an x86 CPU adds two uint8 × int8 products in a saturating 16-bit register. 2 × 255 × 64 fits in it, so
 * results do not depend on the CPU.
 */
const MAX_WEIGHT_MAGNITUDE = 64
const MAX_EMBEDDING_MAGNITUDE = 127
/** Limits the memory for reading the embedding table to a few megabytes. */
const EMBEDDING_ROWS_PER_CHUNK = 4096

/**
 * Returns an int8 graph of the BERT encoder in `weights`, for one unpadded sequence with token type 0. It uses the
 * fused operators of ONNX Runtime, which quantize the activations dynamically.
 */
export function buildBertGraph(config: BertConfig, weights: SafetensorsFile, writeData: WriteTensorData): OnnxGraph {
  const { hidden_size: hiddenSize, vocab_size: vocabularySize } = config
  const epsilon = { float: config.layer_norm_eps }
  const nodes: OnnxNode[] = []
  const initializers: OnnxTensor[] = []

  /** Returns the name of the output. */
  function addNode(
    domain: OnnxNode['domain'],
    operator: string,
    inputs: string[],
    attributes: OnnxNode['attributes'] = {},
  ): string {
    const output = `${operator}_${nodes.length}`
    nodes.push({ domain, operator, inputs, outputs: [output], attributes })
    return output
  }

  /** Returns the name of the initializer. */
  function addInitializer(type: OnnxTensor['type'], shape: number[], data: OnnxTensor['data']): string {
    const name = `initializer_${initializers.length}`
    initializers.push({ name, type, shape, data })
    return name
  }

  function addFloats(values: Float32Array, shape = [values.length]): string {
    return addInitializer('float32', shape, new Uint8Array(values.buffer))
  }

  function addNormParameters(name: string): string[] {
    return ['weight', 'bias'].map((suffix) => addFloats(weights.readTensor(`${name}.LayerNorm.${suffix}`)))
  }

  function addLinearLayer(name: string, input: string): string {
    const bias = weights.readTensor(`${name}.bias`)
    const matrix = weights.readTensor(`${name}.weight`)
    const inputSize = matrix.length / bias.length
    const { values, scales } = quantizeRows(matrix, inputSize, MAX_WEIGHT_MAGNITUDE)
    const weight = addInitializer('int8', [inputSize, bias.length], writeData([transposeMatrix(values, inputSize)]))
    return addNode('com.microsoft', 'DynamicQuantizeMatMul', [input, weight, addFloats(scales), '', addFloats(bias)])
  }

  function addResidualOutput(name: string, input: string, residual: string): string {
    // ONNX Runtime would fuse `Add` into `SkipLayerNormalization`, whose CPU kernel takes twice as long as these two.
    const sum = addNode('', 'Sum', [addLinearLayer(`${name}.dense`, input), residual])
    return addNode('', 'LayerNormalization', [sum, ...addNormParameters(name)], { epsilon })
  }

  function addWordEmbeddings(): string {
    const scales = new Float32Array(vocabularySize)
    function* quantizeChunks(): Generator<Int8Array> {
      for (let row = 0; row < vocabularySize; row += EMBEDDING_ROWS_PER_CHUNK) {
        const [start, end] = [row * hiddenSize, (row + EMBEDDING_ROWS_PER_CHUNK) * hiddenSize]
        const matrix = weights.readTensor('embeddings.word_embeddings.weight', start, end)
        const chunk = quantizeRows(matrix, hiddenSize, MAX_EMBEDDING_MAGNITUDE)
        scales.set(chunk.scales, row)
        yield chunk.values
      }
    }
    const table = addInitializer('int8', [vocabularySize, hiddenSize], writeData(quantizeChunks()))
    return addNode('', 'Mul', [
      addNode('', 'Cast', [addNode('', 'Gather', [table, 'input_ids'])], { to: { int: DATA_TYPES.float32 } }),
      addNode('', 'Gather', [addFloats(scales, [vocabularySize, 1]), 'input_ids']),
    ])
  }

  /** Includes the embedding of token type 0. */
  function addPositionEmbeddings(): string {
    const tokenType = weights.readTensor('embeddings.token_type_embeddings.weight', 0, hiddenSize)
    const table = weights
      .readTensor('embeddings.position_embeddings.weight')
      .map((value, i) => value + (tokenType[i % hiddenSize] as number))
    const zero = addInitializer('int64', [1], new Uint8Array(BigInt64Array.BYTES_PER_ELEMENT))
    const tokenCount = addNode('', 'Shape', ['input_ids'], { start: { int: 1 } })
    return addNode('', 'Slice', [addFloats(table, [table.length / hiddenSize, hiddenSize]), zero, tokenCount])
  }

  function addEncoderLayer(name: string, input: string): string {
    const projections = ['query', 'key', 'value'].map((part) => addLinearLayer(`${name}.attention.self.${part}`, input))
    const context = addNode('com.microsoft', 'MultiHeadAttention', projections, {
      num_heads: { int: config.num_attention_heads },
    })
    const attention = addResidualOutput(`${name}.attention.output`, context, input)
    const activation = addNode('com.microsoft', 'Gelu', [addLinearLayer(`${name}.intermediate.dense`, attention)])
    return addResidualOutput(`${name}.output`, activation, attention)
  }

  const embeddings = addNode('', 'Add', [addWordEmbeddings(), addPositionEmbeddings()])
  let hiddenState = addNode('', 'LayerNormalization', [embeddings, ...addNormParameters('embeddings')], { epsilon })
  for (let layer = 0; layer < config.num_hidden_layers; layer++) {
    hiddenState = addEncoderLayer(`encoder.layer.${layer}`, hiddenState)
  }
  nodes.push({
    domain: '',
    operator: 'Identity',
    inputs: [hiddenState],
    outputs: ['last_hidden_state'],
    attributes: {},
  })
  return {
    name: 'bert',
    nodes,
    initializers,
    inputs: [{ name: 'input_ids', type: 'int64', shape: [1, 'token_count'] }],
    output: { name: 'last_hidden_state', type: 'float32', shape: [1, 'token_count', hiddenSize] },
  }
}
