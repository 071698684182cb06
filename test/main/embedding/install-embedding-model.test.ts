import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { globSync, mkdirSync, rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { encodeOnnxModel } from '../../../src/main/embedding/conversion/onnx-encoding.ts'
import { Embedder } from '../../../src/main/embedding/embedder.ts'
import { EMBEDDING_MODEL } from '../../../src/main/embedding/embedding-model.ts'
import { getPublishedWeightsFile, installEmbeddingModel } from '../../../src/main/embedding/install-embedding-model.ts'
import { computeDotProduct } from '../../../src/main/embedding/vectors.ts'
import { startHttpServer } from '../../support/http.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const { dimensions, revision } = EMBEDDING_MODEL
const SPECIAL_TOKENS = ['<s>', '<pad>', '</s>', '<unk>']
const PIECES = [...SPECIAL_TOKENS, '▁red', '▁green']
const publishedFile = getPublishedWeightsFile(process.arch)

const tokenizerJson = JSON.stringify({
  normalizer: { type: 'Precompiled' },
  model: { unk_id: 3, vocab: PIECES.map((piece) => [piece, -1]) },
  added_tokens: SPECIAL_TOKENS.map((content, id) => ({ content, id })),
})

/** Has the inputs of a published model. Its output is the one-hot vector of `input_ids * mask + token_type_ids`. */
function createPublishedModel() {
  const table = new Float32Array(PIECES.length * dimensions)
  for (const id of PIECES.keys()) table[id * dimensions + id] = 1
  const createNode = (operator, inputs, output) => ({ domain: '', operator, inputs, outputs: [output], attributes: {} })
  return encodeOnnxModel({
    name: 'one-hot',
    nodes: [
      createNode('Mul', ['input_ids', 'attention_mask'], 'masked_ids'),
      createNode('Add', ['masked_ids', 'token_type_ids'], 'ids'),
      createNode('Gather', ['table', 'ids'], 'last_hidden_state'),
    ],
    initializers: [
      { name: 'table', type: 'float32', shape: [PIECES.length, dimensions], data: new Uint8Array(table.buffer) },
    ],
    inputs: ['input_ids', 'attention_mask', 'token_type_ids'].map((name) => ({ name, type: 'int64', shape: [1, 'n'] })),
    output: { name: 'last_hidden_state', type: 'float32', shape: [1, 'n', dimensions] },
  })
}

/** Returns a one-layer BERT with arbitrary, deterministic weights. */
function createSafetensors() {
  const shapes = {
    'embeddings.word_embeddings.weight': [PIECES.length, dimensions],
    'embeddings.position_embeddings.weight': [16, dimensions],
    'embeddings.token_type_embeddings.weight': [2, dimensions],
  }
  for (const name of ['embeddings', 'encoder.layer.0.attention.output', 'encoder.layer.0.output']) {
    shapes[`${name}.LayerNorm.weight`] = shapes[`${name}.LayerNorm.bias`] = [dimensions]
  }
  const attentionLayers = ['self.query', 'self.key', 'self.value', 'output.dense'].map((name) => `attention.${name}`)
  for (const name of [...attentionLayers, 'intermediate.dense', 'output.dense']) {
    shapes[`encoder.layer.0.${name}.weight`] = [dimensions, dimensions]
    shapes[`encoder.layer.0.${name}.bias`] = [dimensions]
  }
  let byteCount = 0
  const header = {}
  for (const [name, shape] of Object.entries(shapes)) {
    const start = byteCount
    byteCount += shape.reduce((product, size) => product * size, Float32Array.BYTES_PER_ELEMENT)
    header[name] = { dtype: 'F32', shape, data_offsets: [start, byteCount] }
  }
  const headerBytes = Buffer.from(JSON.stringify(header))
  const values = new Float32Array(new ArrayBuffer(byteCount)).map((_, i) => Math.sin(i * i))
  return Buffer.concat([
    Buffer.from(BigUint64Array.of(BigInt(headerBytes.length)).buffer),
    headerBytes,
    Buffer.from(values.buffer),
  ])
}

const mirrorFiles = {
  'tokenizer.json': tokenizerJson,
  'config.json': JSON.stringify({
    hidden_size: dimensions,
    num_attention_heads: 12,
    num_hidden_layers: 1,
    layer_norm_eps: 1e-12,
    vocab_size: PIECES.length,
  }),
  'model.safetensors': createSafetensors(),
}

async function startHub(files) {
  const hub = { requestCount: 0, downloadedFiles: [], cacheDirectory: createTempDirectory() }
  const url = await startHttpServer(({ url = '' }, response) => {
    hub.requestCount++
    if (url.includes('/revision/')) return void response.end(JSON.stringify({ sha: revision }))
    if (url.includes('/tree/')) {
      const entries = Object.entries(files).map(([path, content]) => {
        const oid = createHash('sha256').update(content).digest('hex')
        return { type: 'file', path, size: Buffer.byteLength(content), oid, lfs: { oid } }
      })
      return void response.end(JSON.stringify(entries))
    }
    const path = url.split(`/resolve/${revision}/`)[1]
    hub.downloadedFiles.push(path)
    response.end(files[path])
  })
  vi.stubEnv('HF_ENDPOINT', url)
  vi.stubEnv('HF_HUB_CACHE', hub.cacheDirectory)
  vi.stubEnv('HF_TOKEN', '')
  return hub
}

async function embedText(files, text) {
  const embedder = new Embedder(files)
  return embedder.embedText(text).finally(() => embedder.close())
}

const listPartialOutput = (outputDirectory) => globSync('*/partial-*', { cwd: outputDirectory })

afterEach(() => void vi.unstubAllEnvs())

test('selects the published file for the CPU architecture', () => {
  expect(getPublishedWeightsFile('x64')).toBe('onnx/model_quint8_avx2.onnx')
  expect(getPublishedWeightsFile('arm64')).toBe('onnx/model_qint8_arm64.onnx')
})

describe('a hub that lists the ONNX file', () => {
  test('supplies a model that runs from external tensor data, and is not contacted again', async () => {
    const hub = await startHub({ ...mirrorFiles, [publishedFile]: createPublishedModel() })
    const outputDirectory = createTempDirectory()
    const onStatus = vi.fn()
    const files = await installEmbeddingModel({ outputDirectory, onStatus })
    expect(hub.downloadedFiles).toEqual(['tokenizer.json', publishedFile])
    expect(new Set(onStatus.mock.calls.map(([{ state }]) => state))).toEqual(new Set(['downloading']))
    expect([...(await embedText(files, 'red green')).slice(0, PIECES.length)]).toEqual([0.5, 0, 0.5, 0, 0.5, 0.5])

    expect(statSync(`${files.weightsPath}.data`).size).toBe(PIECES.length * dimensions * Float32Array.BYTES_PER_ELEMENT)

    hub.requestCount = 0
    expect(await installEmbeddingModel({ outputDirectory })).toEqual(files)
    expect(hub.requestCount).toBe(0)
  })
})

describe('a hub that lists only safetensors', () => {
  test('supplies weights that are converted once, and are not needed afterwards', async () => {
    const hub = await startHub(mirrorFiles)
    const outputDirectory = createTempDirectory()
    const onStatus = vi.fn()
    const files = await installEmbeddingModel({ outputDirectory, onStatus })
    expect([...new Set(onStatus.mock.calls.map(([{ state }]) => state))]).toEqual(['downloading', 'converting'])

    rmSync(hub.cacheDirectory, { recursive: true })
    hub.requestCount = 0
    expect(await installEmbeddingModel({ outputDirectory })).toEqual(files)
    expect(hub.requestCount).toBe(0)
    const vector = await embedText(files, 'red')
    expect(computeDotProduct(vector, vector)).toBeCloseTo(1)
    expect(vector).not.toEqual(await embedText(files, 'green'))
  })

  test('concurrent installations return the same complete model', async () => {
    await startHub(mirrorFiles)
    const outputDirectory = createTempDirectory()
    const [first, ...others] = await Promise.all([1, 2, 3].map(() => installEmbeddingModel({ outputDirectory })))
    expect(others).toEqual([first, first])
    expect(await embedText(first, 'red')).toHaveLength(dimensions)
    expect(listPartialOutput(outputDirectory)).toEqual([])
  })

  test('an aborted conversion leaves no output, and is repeated without a download', async () => {
    const hub = await startHub(mirrorFiles)
    const outputDirectory = createTempDirectory()
    const controller = new AbortController()
    const onStatus = ({ state }) => state === 'converting' && controller.abort()
    await expect(installEmbeddingModel({ outputDirectory, onStatus, signal: controller.signal })).rejects.toThrow(
      /abort/,
    )
    expect(globSync('**/model.onnx*', { cwd: outputDirectory })).toEqual([])

    expect(await embedText(await installEmbeddingModel({ outputDirectory }), 'red')).toHaveLength(dimensions)
    expect(hub.downloadedFiles).toEqual(Object.keys(mirrorFiles))
  })

  test('the partial output of an exited process is removed', async () => {
    await startHub(mirrorFiles)
    const outputDirectory = createTempDirectory()
    const weightsDirectory = dirname((await installEmbeddingModel({ outputDirectory })).weightsPath)
    rmSync(weightsDirectory, { recursive: true })
    mkdirSync(join(weightsDirectory, '..', `partial-${spawnSync(process.execPath, ['--version']).pid}-abc`))
    await installEmbeddingModel({ outputDirectory })
    expect(listPartialOutput(outputDirectory)).toEqual([])
  })

  test('truncated weights are reported, and leave no output', async () => {
    await startHub({ ...mirrorFiles, 'model.safetensors': mirrorFiles['model.safetensors'].subarray(0, 100_000) })
    const outputDirectory = createTempDirectory()
    await expect(installEmbeddingModel({ outputDirectory })).rejects.toThrow('The safetensors file is truncated')
    expect(globSync('**/model.onnx*', { cwd: outputDirectory })).toEqual([])
  })
})
