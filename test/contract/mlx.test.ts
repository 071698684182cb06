// @module-tag models
import { readFileSync } from 'node:fs'
import { vi } from 'vitest'
import { canRunMlx } from '../../src/main/endpoints/providers/mlx/install.ts'
import { createMlxEnvironment, getMlxServerPid, MLX_MODEL } from '../support/mlx.ts'
import { describeServerContract } from './server-contract.ts'

describeServerContract(
  'a real mlx-lm',
  async () => {
    // The test model's chat template does not support tools.
    const template = readFileSync(new URL('./tools.jinja', import.meta.url), 'utf8')
    // mlx-lm selects its tool call parser by searching the template for `tool_call.name`.
    const env = await createMlxEnvironment({ 'chat_template.jinja': `{# tool_call.name #}${template}` })
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
    return {
      endpoint: { kind: 'mlx', models: { [MLX_MODEL]: { context: 512 } } },
      model: MLX_MODEL,
      killServer: (app) => process.kill(getMlxServerPid(app.registry), 'SIGKILL'),
      stop: () => vi.unstubAllEnvs(),
    }
  },
  { skip: !canRunMlx() },
)
