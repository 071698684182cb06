import { readFileSync, writeFileSync } from 'node:fs'
import { serveJob } from '../../platform/workers/serve-job.ts'
import { compileTokenizer } from '../unigram-tokenizer.ts'
import { type ConversionProgress, convertModel, type ModelConversion } from './convert-model.ts'
import { externalizeTensors } from './externalize-tensors.ts'

export type ConversionJob =
  ({ kind: 'safetensors' } & ModelConversion) | { kind: 'onnx' | 'tokenizer'; inputPath: string; outputPath: string }

serveJob<ConversionJob, ConversionProgress>((job, onProgress) => {
  if (job.kind === 'safetensors') return convertModel(job, onProgress)
  if (job.kind === 'onnx') return externalizeTensors(job.inputPath, job.outputPath)
  writeFileSync(job.outputPath, compileTokenizer(JSON.parse(readFileSync(job.inputPath, 'utf8'))), { flush: true })
})
