/** Runs a real Ollama with a separate port and directories, isolated from the user's server and models. */
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { copyFileSync, cpSync, linkSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { logStatus } from '../../scripts/setup/commands.js'
import { installDirectoryOnce, withFileLock } from '../../scripts/setup/install-lock.js'
import { toolchainDirectory } from '../../scripts/setup/locate.js'
import { downloadHubFiles } from '../../src/main/model-setup/hub/download.ts'
import { findPrivateOllama, installOllama } from '../../src/main/model-setup/ollama/install.ts'
import { findProgram } from '../../src/main/platform/processes/find-program.ts'
import { createTempDirectory } from './temp-directory.ts'

export interface TestOllama {
  url: string
  stop(): Promise<void>
}

const MODELS = { small: 'HuggingFaceTB/SmolLM2-135M-Instruct', large: 'HuggingFaceTB/SmolLM2-360M-Instruct' }
const MODEL_FILES = [
  'config.json',
  'model.safetensors',
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'generation_config.json',
]
const INSTALL_DIRECTORY = join(toolchainDirectory, 'ollama-program')

function findOllama(): string | null {
  return findProgram('ollama') ?? findPrivateOllama(INSTALL_DIRECTORY)
}

/** Returns the path of `ollama` on PATH, or else of the copy installed by `ensureOllamaInstalled`. */
export function getOllamaBinary(): string {
  const binary = findOllama()
  if (!binary)
    throw new Error(`ollama was not found on PATH or in "${INSTALL_DIRECTORY}". Run "npm test" to install it.`)
  return binary
}

export async function ensureOllamaInstalled(): Promise<void> {
  if (findOllama()) return
  logStatus(`Installing Ollama in ${INSTALL_DIRECTORY}`)
  await withFileLock(INSTALL_DIRECTORY, () => installOllama({ directory: INSTALL_DIRECTORY }))
}

export async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

function createOllamaEnv(url: string, homeDirectory: string, modelsDirectory: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('OLLAMA_'))
  const overrides = {
    HOME: homeDirectory,
    USERPROFILE: homeDirectory,
    OLLAMA_HOST: url,
    OLLAMA_MODELS: modelsDirectory,
    OLLAMA_NO_CLOUD: '1',
  }
  return { ...Object.fromEntries(inherited), ...overrides }
}

async function spawnOllamaServer(modelsDirectory: string): Promise<TestOllama & { env: NodeJS.ProcessEnv }> {
  const url = `http://127.0.0.1:${await findFreePort()}`
  const env = createOllamaEnv(url, createTempDirectory(), modelsDirectory)
  const server = spawn(getOllamaBinary(), ['serve'], { env, stdio: ['ignore', 'ignore', 'pipe'] })
  let stderrTail = ''
  server.stderr.on('data', (data) => {
    stderrTail = (stderrTail + data).slice(-4000)
  })
  await once(server, 'spawn')
  const exited = once(server, 'exit')
  // Ollama stops its model runners on SIGTERM. Windows has no SIGTERM, so kill the process tree there.
  const killServer = () =>
    process.platform === 'win32' ? spawn('taskkill', ['/T', '/F', '/PID', String(server.pid)]) : server.kill()
  process.once('exit', killServer)
  const stopServer = async () => {
    process.off('exit', killServer)
    killServer()
    await exited
  }
  const isServerReady = () =>
    fetch(url, { signal: AbortSignal.timeout(2000) }).then(
      (response) => response.ok,
      () => false,
    )
  const deadline = Date.now() + 120_000
  while (!(await isServerReady())) {
    if (server.exitCode !== null || Date.now() > deadline) {
      await stopServer()
      throw new Error(`Ollama did not start:\n${stderrTail}`)
    }
    await sleep(50)
  }
  return { url, stop: stopServer, env }
}

/** Prefers a hard link: the files are large, and Ollama never modifies a blob in place. */
function linkOrCopyFile(sourcePath: string, targetPath: string): void {
  try {
    linkSync(sourcePath, targetPath)
  } catch {
    copyFileSync(sourcePath, targetPath)
  }
}

/** Returns the shared models directory containing `small` and `large`. The first call downloads and imports them. */
export async function ensureModelsInstalled(): Promise<string> {
  const modelsDirectory = join(toolchainDirectory, 'ollama-models')
  await installDirectoryOnce(modelsDirectory, async () => {
    const { env, stop } = await spawnOllamaServer(modelsDirectory)
    try {
      for (const [name, repo] of Object.entries(MODELS)) {
        logStatus(`Importing ${repo} for the tests`)
        const snapshot = await downloadHubFiles({ repo, files: MODEL_FILES })
        // Ollama rejects the cache's symlinks, because they resolve outside the snapshot directory.
        const directory = createTempDirectory()
        for (const file of MODEL_FILES) linkOrCopyFile(realpathSync(join(snapshot, file)), join(directory, file))
        writeFileSync(join(directory, 'Modelfile'), 'FROM .\n')
        await promisify(execFile)(getOllamaBinary(), ['create', name], { cwd: directory, env, maxBuffer: 2 ** 26 })
      }
    } finally {
      await stop()
    }
  })
  return modelsDirectory
}

/** Returns a new models directory with SmolLM2 135M as `small` and 360M as `large`. Tests may modify or delete them. */
export async function copyModelsDirectory(): Promise<string> {
  const directory = createTempDirectory()
  const modelsDirectory = await ensureModelsInstalled()
  mkdirSync(join(directory, 'blobs'))
  for (const blob of readdirSync(join(modelsDirectory, 'blobs')))
    linkOrCopyFile(join(modelsDirectory, 'blobs', blob), join(directory, 'blobs', blob))
  cpSync(join(modelsDirectory, 'manifests'), join(directory, 'manifests'), { recursive: true })
  return directory
}

/** If `models` is true, the server uses a directory from `copyModelsDirectory`; otherwise it has no models. */
export async function startOllama({ models = false }: { models?: boolean } = {}): Promise<TestOllama> {
  await ensureOllamaInstalled()
  const directory = models ? await copyModelsDirectory() : createTempDirectory()
  const { url, stop } = await spawnOllamaServer(directory)
  return { url, stop }
}
