import { closeSync, fstatSync, fsyncSync, openSync, readFileSync, writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import { type BertConfig, buildBertGraph } from './bert-graph.ts'
import { encodeOnnxModel } from './onnx-encoding.ts'
import { SafetensorsFile } from './safetensors-file.ts'

export interface ConversionProgress {
  completed: number
  total: number
}

export interface ModelConversion {
  configPath: string
  safetensorsPath: string
  outputPath: string
}

/**
 * Writes an int8 ONNX model to `outputPath`, and its int8 tensors to `<outputPath>.data`. ONNX Runtime memory-maps that
 * file, so only the rows of the embedding table that are used become resident. Progress counts weights.
 */
export function convertModel(
  { configPath, safetensorsPath, outputPath }: ModelConversion,
  onProgress: (progress: ConversionProgress) => void,
): void {
  const config: BertConfig = JSON.parse(readFileSync(configPath, 'utf8'))
  const dataPath = `${outputPath}.data`
  using openFiles = new DisposableStack()
  const inputFile = openFiles.adopt(openSync(safetensorsPath, 'r'), closeSync)
  const dataFile = openFiles.adopt(openSync(dataPath, 'w'), closeSync)
  const total = fstatSync(inputFile).size / Float32Array.BYTES_PER_ELEMENT
  let completed = 0
  const graph = buildBertGraph(config, new SafetensorsFile(inputFile), (chunks) => {
    const offset = completed
    for (const chunk of chunks) {
      writeFileSync(dataFile, chunk)
      completed += chunk.length
      onProgress({ completed, total })
    }
    return { location: basename(dataPath), offset, length: completed - offset }
  })
  fsyncSync(dataFile)
  writeFileSync(outputPath, encodeOnnxModel(graph), { flush: true })
}
