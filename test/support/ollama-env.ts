import { delimiter, dirname } from 'node:path'
import { ensureOllamaInstalled, findFreePort, getOllamaBinary } from './ollama.ts'
import { createTempDirectory } from './temp-directory.ts'

/** Returns a URL and environment variables for an Ollama that is installed, has no models and is not running. */
export async function createStoppedOllamaEnvironment() {
  await ensureOllamaInstalled()
  const url = `http://127.0.0.1:${await findFreePort()}`
  const env = {
    PATH: `${dirname(getOllamaBinary())}${delimiter}${process.env.PATH}`,
    OLLAMA_HOST: url,
    OLLAMA_MODELS: createTempDirectory(),
    TURNOUT_PROGRAMS: createTempDirectory(),
  }
  return { url, env }
}

export function isUrlReachable(url: string): Promise<boolean> {
  return fetch(url).then(
    (response) => response.ok,
    () => false,
  )
}
