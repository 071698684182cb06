/** Runs a real llama.cpp server on a free port, serving SmolLM2 135M as `small`. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { logStatus } from '../../scripts/setup/commands.js'
import { installDirectoryOnce } from '../../scripts/setup/install-lock.js'
import { toolchainDirectory } from '../../scripts/setup/locate.js'
import { findProgram } from '../../src/main/platform/processes/find-program.ts'
import { runProgram } from '../../src/main/platform/processes/process-tree.ts'
import { ensureModelsInstalled, ensureOllamaInstalled, findFreePort } from './ollama.ts'
import { isUrlReachable } from './ollama-env.ts'

export interface TestLlamaCpp {
  /** The endpoint's `url` setting, ending in `/v1`. */
  url: string
  stop(): Promise<void>
  /** Sends SIGKILL to simulate a crash. */
  kill(): Promise<void>
}

/** Returns the path of `llama-server` on PATH, or else of a copy installed from conda-forge. */
async function ensureLlamaCppInstalled(): Promise<string> {
  const existingPath = findProgram('llama-server')
  if (existingPath) return existingPath
  const prefix = join(toolchainDirectory, 'llama-cpp')
  await installDirectoryOnce(prefix, async () => {
    const micromamba = findProgram('micromamba')
    if (!micromamba) throw new Error('Neither llama-server nor micromamba was found on PATH.')
    logStatus(`Installing llama.cpp in ${prefix}`)
    const spec = process.platform === 'darwin' ? 'llama.cpp' : 'llama.cpp=*=cpu*'
    const channel = ['--override-channels', '--channel', 'conda-forge']
    await runProgram(micromamba, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, spec])
  })
  return join(prefix, process.platform === 'win32' ? 'Library/bin/llama-server.exe' : 'bin/llama-server')
}

/** Returns the path of the GGUF blob that Ollama created when importing `small`. */
async function ensureWeightsInstalled(): Promise<string> {
  await ensureOllamaInstalled()
  const modelsDirectory = await ensureModelsInstalled()
  const manifest = JSON.parse(
    readFileSync(join(modelsDirectory, 'manifests/registry.ollama.ai/library/small/latest'), 'utf8'),
  )
  const { digest } = manifest.layers.find(({ mediaType }) => mediaType.endsWith('.model'))
  return join(modelsDirectory, 'blobs', digest.replace(':', '-'))
}

/** Defaults to one slot and a 4,096-token context window; `args` can override both. */
export async function startLlamaCpp({ args = [] }: { args?: string[] } = {}): Promise<TestLlamaCpp> {
  const [program, weights] = await Promise.all([ensureLlamaCppInstalled(), ensureWeightsInstalled()])
  const port = String(await findFreePort())
  const baseArgs = ['--model', weights, '--alias', 'small', '--host', '127.0.0.1', '--port', port]
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('LLAMA_')))
  const server = spawn(program, [...baseArgs, '--ctx-size', '4096', '--parallel', '1', ...args], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  let stderrTail = ''
  server.stderr.on('data', (data) => {
    stderrTail = (stderrTail + data).slice(-4000)
  })
  await once(server, 'spawn')
  const exited = once(server, 'exit')
  const killServer = () => server.kill('SIGKILL')
  process.once('exit', killServer)
  const terminateServer = async (signal: NodeJS.Signals) => {
    server.kill(signal)
    await exited
    process.off('exit', killServer)
  }
  const deadline = Date.now() + 120_000
  while (!(await isUrlReachable(`http://127.0.0.1:${port}/health`))) {
    if (server.exitCode !== null || server.signalCode !== null || Date.now() > deadline) {
      await terminateServer('SIGKILL')
      throw new Error(`llama-server did not start:\n${stderrTail}`)
    }
    await sleep(50)
  }
  return {
    url: `http://127.0.0.1:${port}/v1`,
    stop: () => terminateServer('SIGTERM'),
    kill: () => terminateServer('SIGKILL'),
  }
}
