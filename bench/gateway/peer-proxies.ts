import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { type LaunchConfig, TOKEN } from './server-process.ts'

export interface PeerOptions {
  port: number
  upstream: string
  packageDirectory: string
  tempDirectory: string
}

function runCommand(program: string, ...args: string[]): void {
  execFileSync(program, args, { stdio: ['ignore', process.stderr, process.stderr] })
}

/** Installs `requirement` in a virtual environment at `directory` and returns its `bin` path. */
function ensurePythonPackageInstalled(directory: string, requirement: string): string {
  const binDirectory = join(directory, 'bin')
  if (!existsSync(binDirectory)) runCommand('python3', '-m', 'venv', directory)
  runCommand(join(binDirectory, 'pip'), 'install', '--quiet', '--disable-pip-version-check', requirement)
  return binDirectory
}

export function prepareSwitchyard({ port, upstream, packageDirectory, tempDirectory }: PeerOptions): LaunchConfig {
  const binDirectory = ensurePythonPackageInstalled(join(packageDirectory, 'sy'), 'nemo-switchyard==0.3.0')
  const configPath = join(tempDirectory, 'routes.toml')
  writeFileSync(
    configPath,
    `schema_version = 1
llm_clients.mock = { format = "openai_chat", base_url = "${upstream}/v1", api_key_env = "MOCK_KEY" }
targets.capable = { id = "coding", llm_client = "mock" }
targets.efficient = { id = "fast", llm_client = "mock" }

[routes.auto]
id = "auto"
type = "stage_router"
capable_target = "capable"
efficient_target = "efficient"
picker = "efficient_first"
confidence_threshold = 0.5
`,
  )
  const serverScript = `import signal, sys
from switchyard_rust.server import Server
with Server(sys.argv[1], int(sys.argv[2])): signal.pause()`
  return {
    command: [join(binDirectory, 'python'), '-c', serverScript, configPath, String(port)],
    env: { MOCK_KEY: TOKEN, OTEL_SDK_DISABLED: 'true', RUST_LOG: 'error' },
  }
}

export function prepareLiteLlm({ port, upstream, packageDirectory, tempDirectory }: PeerOptions): LaunchConfig {
  const binDirectory = ensurePythonPackageInstalled(join(packageDirectory, 'litellm'), 'litellm[proxy]==1.108.36')
  const configPath = join(tempDirectory, 'litellm.yaml')
  const model = { model: 'openai/fast', api_base: `${upstream}/v1`, api_key: TOKEN }
  const settings = {
    model_list: [{ model_name: 'auto', litellm_params: model }],
    litellm_settings: { telemetry: false },
  }
  writeFileSync(configPath, stringify(settings))
  const options = ['--config', configPath, '--host', '127.0.0.1', '--port', String(port)]
  const localResourceNames = [
    'MODEL_COST_MAP',
    'ANTHROPIC_BETA_HEADERS',
    'BLOG_POSTS',
    'POLICY_TEMPLATES',
    'AUTOROUTER_PRESETS',
  ]
  return {
    command: [join(binDirectory, 'litellm'), ...options],
    env: {
      ...Object.fromEntries(localResourceNames.map((name) => [`LITELLM_LOCAL_${name}`, 'True'])),
      HOME: tempDirectory,
      HF_HUB_OFFLINE: '1',
      LITELLM_MASTER_KEY: TOKEN,
      LITELLM_MODE: 'PRODUCTION',
      LITELLM_LOG: 'ERROR',
    },
  }
}

export function preparePortkey({ port, upstream, packageDirectory }: PeerOptions): LaunchConfig {
  const directory = join(packageDirectory, 'js')
  const server = join(directory, 'node_modules/@portkey-ai/gateway/build/start-server.js')
  if (!existsSync(server)) {
    mkdirSync(directory, { recursive: true })
    runCommand('npm', 'install', '--prefix', directory, '--ignore-scripts', '@portkey-ai/gateway@1.15.2')
  }
  const shim = new URL('./loopback-only.ts', import.meta.url).href
  return {
    command: [process.execPath, '--import', shim, server, `--port=${port}`, '--headless'],
    env: { NODE_ENV: 'production' },
    headers: { 'x-portkey-provider': 'openai', 'x-portkey-custom-host': `${upstream}/v1` },
  }
}
