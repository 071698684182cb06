/** Test helpers for a real mlx-lm installation. */
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { basename, delimiter, dirname, join } from 'node:path'
import { logStatus } from '../../scripts/setup/commands.js'
import { withFileLock } from '../../scripts/setup/install-lock.js'
import { toolchainDirectory } from '../../scripts/setup/locate.js'
import type { EndpointRegistry } from '../../src/main/endpoints/endpoint-registry.ts'
import { canRunMlx, installMlx } from '../../src/main/endpoints/providers/mlx/install.ts'
import { findCachedModel } from '../../src/main/endpoints/providers/mlx/model-cache.ts'
import { downloadMlxModel } from '../../src/main/model-setup/mlx/download-model.ts'
import { findPrivateInstall } from '../../src/main/platform/processes/private-install.ts'
import { createTempDirectory } from './temp-directory.ts'

export const MLX_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct'

/**
 * Installs mlx-lm, caches `MLX_MODEL`, and returns the environment variables that put mlx-lm on PATH. Returns null on
 * unsupported platforms.
 */
export async function ensureMlxInstalled(): Promise<Record<string, string> | null> {
  if (!canRunMlx()) return null
  const directory = join(toolchainDirectory, 'mlx')
  if (!findPrivateInstall(directory)) logStatus(`Installing mlx-lm in ${directory}`)
  const program = await withFileLock(directory, () => installMlx({ directory }))
  if (!(await findCachedModel(MLX_MODEL))) await downloadMlxModel(MLX_MODEL, {})
  return { PATH: `${dirname(program)}${delimiter}${process.env.PATH}` }
}

/** Throws if no server is running `model`. */
export function getMlxServerPid(registry: EndpointRegistry, model = MLX_MODEL): number {
  const pid = registry.mlx.states.find((server) => server.model === model)?.pid
  if (!pid) throw new Error(`No MLX server is running model "${model}".`)
  return pid
}

/**
 * Writes `files` as a snapshot of `repo` in the Hugging Face cache and returns its directory. Other files are symlinked
 * from `sourceDirectory`.
 */
export function writeCachedModel(
  cacheDirectory: string,
  repo: string,
  files: Record<string, unknown>,
  sourceDirectory?: string,
): string {
  const root = join(cacheDirectory, `models--${repo.replace('/', '--')}`)
  const directory = join(root, 'snapshots', 'c'.repeat(40))
  for (const path of [directory, join(root, 'refs')]) mkdirSync(path, { recursive: true })
  writeFileSync(join(root, 'refs', 'main'), basename(directory))
  for (const name of sourceDirectory ? readdirSync(sourceDirectory) : []) {
    if (!(name in files)) symlinkSync(join(sourceDirectory, name), join(directory, name))
  }
  for (const [name, content] of Object.entries(files)) {
    if (content) writeFileSync(join(directory, name), typeof content === 'string' ? content : JSON.stringify(content))
  }
  return directory
}

/**
 * Returns environment variables for a real mlx-lm and an isolated cache containing `MLX_MODEL`, with `files`
 * overridden.
 */
export async function createMlxEnvironment(files: Record<string, unknown> = {}): Promise<Record<string, string>> {
  const env = { ...(await ensureMlxInstalled()), HF_HUB_CACHE: createTempDirectory() }
  writeCachedModel(env.HF_HUB_CACHE, MLX_MODEL, files, (await findCachedModel(MLX_MODEL)).directory)
  return env
}

/** The minimum files detected as a chat model. The tokenizer emits one token per character. */
export const MINIMAL_MODEL_FILES = {
  'config.json': { architectures: ['LlamaForCausalLM'], max_position_embeddings: 2000 },
  'tokenizer_config.json': { chat_template: '{% for message in messages %}{{ message.content }}{% endfor %}' },
  'tokenizer.json': {
    added_tokens: [],
    normalizer: null,
    pre_tokenizer: null,
    post_processor: null,
    decoder: null,
    model: { type: 'BPE', vocab: { '?': 0, a: 1 }, merges: [], unk_token: '?' },
  },
  'model.safetensors': 'weights',
}
