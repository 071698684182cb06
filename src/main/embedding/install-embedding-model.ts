import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import envPaths from 'env-paths'
import type { ClassifierStatus } from '../../shared/routing/routing.ts'
import { findCachedSnapshot } from '../endpoints/hub-cache.ts'
import { downloadHubFiles } from '../model-setup/hub/download.ts'
import { fetchRepository } from '../model-setup/hub/repository.ts'
import { isProcessAlive } from '../platform/processes/process-alive.ts'
import { runJob } from '../platform/workers/run-job.ts'
import type { ConversionProgress } from './conversion/convert-model.ts'
import type { ConversionJob } from './conversion/model-conversion.worker.ts'
import { EMBEDDING_MODEL } from './embedding-model.ts'

export interface EmbeddingModelFiles {
  /** An ONNX model. */
  weightsPath: string
  /** The output of `compileTokenizer`. */
  tokenizerPath: string
}

interface InstallOptions {
  /** Receives the converted files. Defaults to `models` in the user's cache directory. */
  outputDirectory?: string
  signal?: AbortSignal
  onStatus?(status: ClassifierStatus): void
}

/** Part of the directory name of the converted files. Increment it when their format changes. */
const CONVERSION_VERSION = 1
const TOKENIZER_FILE = 'tokenizer.json'
const CONFIG_FILE = 'config.json'
const SAFETENSORS_FILE = 'model.safetensors'

/** Returns the repository path of the int8 ONNX model that is published for the CPU `architecture`. */
export function getPublishedWeightsFile(architecture: NodeJS.Architecture): string {
  return architecture === 'arm64' ? 'onnx/model_qint8_arm64.onnx' : 'onnx/model_quint8_avx2.onnx'
}

/**
 * Returns the files of the embedding model, and downloads those that are missing. If the hub lists no ONNX model, as
 * some mirrors do, converts the safetensors weights instead. Makes no network request once the model is installed.
 */
export async function installEmbeddingModel({
  outputDirectory = join(envPaths('turnout', { suffix: '' }).cache, 'models'),
  signal,
  onStatus,
}: InstallOptions = {}): Promise<EmbeddingModelFiles> {
  const { repo, revision } = EMBEDDING_MODEL
  const modelDirectory = join(outputDirectory, `${basename(repo)}-${revision.slice(0, 8)}-v${CONVERSION_VERSION}`)
  const tokenizerPath = join(modelDirectory, 'tokenizer', 'tokenizer.bin')
  const weightsPath = join(modelDirectory, 'weights', 'model.onnx')

  if (existsSync(weightsPath) && existsSync(tokenizerPath)) return { weightsPath, tokenizerPath }

  const weightsFiles = existsSync(weightsPath) ? [] : await selectWeightsFiles(signal)
  const files = existsSync(tokenizerPath) ? weightsFiles : [TOKENIZER_FILE, ...weightsFiles]
  const snapshotDirectory = await downloadHubFiles({
    repo,
    revision,
    files,
    signal,
    onProgress: (progress) => onStatus?.({ state: 'downloading', ...progress }),
  })

  const runConversion = (job: ConversionJob): Promise<void> =>
    runJob<void, ConversionProgress>(new URL('./conversion/model-conversion.worker.ts', import.meta.url), job, {
      signal,
      onProgress: (progress) => onStatus?.({ state: 'converting', ...progress }),
    })
  await ensureOutputExists(tokenizerPath, (outputPath) =>
    runConversion({ kind: 'tokenizer', inputPath: join(snapshotDirectory, TOKENIZER_FILE), outputPath }),
  )
  const publishedFile = getPublishedWeightsFile(process.arch)
  await ensureOutputExists(weightsPath, (outputPath) =>
    runConversion(
      weightsFiles.includes(publishedFile)
        ? { kind: 'onnx', inputPath: join(snapshotDirectory, publishedFile), outputPath }
        : {
            kind: 'safetensors',
            configPath: join(snapshotDirectory, CONFIG_FILE),
            safetensorsPath: join(snapshotDirectory, SAFETENSORS_FILE),
            outputPath,
          },
    ),
  )
  return { weightsPath, tokenizerPath }
}

/** Returns the published ONNX file if it is cached or listed, otherwise the inputs of the conversion. */
async function selectWeightsFiles(signal: AbortSignal | undefined): Promise<string[]> {
  const { repo, revision } = EMBEDDING_MODEL
  const publishedFile = getPublishedWeightsFile(process.arch)
  if (await findCachedSnapshot(repo, [publishedFile], revision)) return [publishedFile]
  const { files } = await fetchRepository(repo, revision, signal)
  return files.some(({ path }) => path === publishedFile) ? [publishedFile] : [CONFIG_FILE, SAFETENSORS_FILE]
}

/**
 * Calls `writeOutput` unless `path` exists. It writes to a temporary directory, which then becomes the parent of `path`
 * by an atomic rename, so no process reads partial output. Among concurrent processes, the first rename wins.
 */
async function ensureOutputExists(path: string, writeOutput: (temporaryPath: string) => Promise<void>): Promise<void> {
  if (existsSync(path)) return
  const directory = dirname(path)
  await mkdir(dirname(directory), { recursive: true, mode: 0o700 })
  await removeAbandonedOutput(dirname(directory))
  const temporaryDirectory = await mkdtemp(join(dirname(directory), `partial-${process.pid}-`))
  try {
    await writeOutput(join(temporaryDirectory, basename(path)))
    await rename(temporaryDirectory, directory).catch((error) => {
      if (!existsSync(path)) throw error
    })
  } finally {
    await rm(temporaryDirectory, { recursive: true, force: true })
  }
}

/** Removes the temporary directories of processes that exited during a conversion. */
async function removeAbandonedOutput(directory: string): Promise<void> {
  for (const name of await readdir(directory)) {
    const ownerPid = Number(/^partial-(\d+)-/.exec(name)?.[1])
    if (ownerPid && !isProcessAlive(ownerPid)) await rm(join(directory, name), { recursive: true, force: true })
  }
}
