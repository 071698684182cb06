import { existsSync } from 'node:fs'
import type { SetupProgress } from '../../shared/endpoints/model-setup.ts'
import { type ModelId, splitModelId, TIERS, type Tier } from '../../shared/endpoints/models.ts'
import { formatProgress } from '../../shared/util/format.ts'
import type { App } from '../app.ts'
import { InsufficientCapacityError } from '../model-setup/capacity-check.ts'
import type { AddModelOptions } from '../model-setup/model-setup.ts'
import { deleteOllamaModel } from '../model-setup/ollama/manage-models.ts'
import { createSpeedEstimator } from '../model-setup/speed-estimator.ts'
import { assignModelToTier } from '../model-setup/tier-assignment.ts'
import { createTerminationSignal } from '../platform/termination-signals.ts'
import { requireValidSettings } from './startup.ts'
import { logStatus, printOutput, updateStatusLine } from './terminal.ts'
import { withApp } from './with-app.ts'

interface ModelsCommandOptions {
  endpoint?: string
  tier?: Tier
  name?: string
  yes?: boolean
}

/**
 * Splits `input` into endpoint and model. Model names may contain slashes, so the first segment is treated as an
 * endpoint only if it matches a configured one.
 */
function parseModelReference(
  { registry }: App,
  input: string,
  endpoint?: string,
): { endpoint?: string; model: string } {
  const split = splitModelId(input.trim())
  const isModelId =
    input.includes('/') && registry.getEndpoint(split.endpoint) && split.endpoint === (endpoint ?? split.endpoint)
  return isModelId ? split : { endpoint, model: input.trim() }
}

/** Returns the name of the local Ollama endpoint, falling back to the MLX endpoint. */
function getDefaultEndpoint(app: App): string {
  const name = app.setup.state.endpoint ?? app.mlx.endpointNames[0]
  if (!name) throw new Error('The settings have no local Ollama or MLX endpoint. Choose an endpoint with --endpoint.')
  return name
}

/**
 * Returns a progress callback that updates the status line every 200 ms on a TTY, and otherwise logs a line every 5 s.
 */
function createProgressPrinter(): (progress: SetupProgress) => void {
  const [printLine, intervalMs] = process.stderr.isTTY ? [updateStatusLine, 200] : [logStatus, 5000]
  const addTransferRate = createSpeedEstimator()
  let lastReport = { step: '', timestamp: 0 }
  return (progress) => {
    const line = formatProgress(addTransferRate(progress))
    if (progress.step === lastReport.step && Date.now() - lastReport.timestamp < intervalMs) return
    lastReport = { step: progress.step, timestamp: Date.now() }
    printLine(line)
  }
}

function runInstallCommand(
  { tier, yes }: ModelsCommandOptions,
  installModel: (app: App, installOptions: AddModelOptions) => Promise<ModelId>,
): Promise<void> {
  return withApp(async (app) => {
    requireValidSettings(app.settings)
    const installOptions = {
      tier,
      signal: createTerminationSignal(),
      onProgress: createProgressPrinter(),
      confirmed: yes === true,
    }
    try {
      const id = await installModel(app, installOptions).finally(() => updateStatusLine(''))
      const assignedTier = tier ?? TIERS.find((candidate) => app.registry.state.tiers[candidate].includes(id))
      logStatus(assignedTier ? `Ready, in the ${assignedTier} tier.` : 'Ready.')
      printOutput(`${id}\n`)
    } catch (error) {
      if (error instanceof InsufficientCapacityError) throw new Error(`${error.message} Add --yes to get it anyway.`)
      if (!installOptions.signal.aborted) throw error
      logStatus('Stopped. Run the same command to resume.')
      process.exitCode = 130
    }
  })
}

async function installMlxModel(
  app: App,
  endpoint: string,
  input: string,
  installOptions: AddModelOptions,
): Promise<ModelId> {
  const warning = installOptions.confirmed ? null : await app.mlx.getDownloadWarning(input)
  if (warning) throw new InsufficientCapacityError(warning)
  await app.mlx.ensureInstalled(installOptions)
  const previousTiers = await app.registry.resolveTiers()
  const id = `${endpoint}/${await app.mlx.downloadModel(input, installOptions)}`
  assignModelToTier(app, id, previousTiers, installOptions.tier)
  return id
}

export function runPullCommand(input: string, options: ModelsCommandOptions): Promise<void> {
  return runInstallCommand(options, (app, installOptions) => {
    const { endpoint = getDefaultEndpoint(app), model } = parseModelReference(app, input, options.endpoint)
    if (app.mlx.endpointNames.includes(endpoint)) return installMlxModel(app, endpoint, model, installOptions)
    return app.setup.addModel({ kind: 'library', name: model }, { ...installOptions, endpoint })
  })
}

export function runModelImportCommand(source: string, options: ModelsCommandOptions): Promise<void> {
  return runInstallCommand(options, (app, installOptions) => {
    const reference = options.name === undefined ? null : parseModelReference(app, options.name, options.endpoint)
    const endpoint = reference?.endpoint ?? options.endpoint ?? getDefaultEndpoint(app)
    const isPath = existsSync(source) || /^(?:[./\\~]|[a-z]:[/\\])|^[^/]*$/i.test(source)
    if (app.mlx.endpointNames.includes(endpoint) && !isPath && !reference)
      return installMlxModel(app, endpoint, source, installOptions)
    return app.setup.addModel(
      { kind: isPath ? 'folder' : 'hub', name: source, as: reference?.model },
      { ...installOptions, endpoint },
    )
  })
}

export function runRemoveCommand(input: string, options: ModelsCommandOptions): Promise<void> {
  return withApp(async (app) => {
    requireValidSettings(app.settings)
    const { endpoint = getDefaultEndpoint(app), model } = parseModelReference(app, input, options.endpoint)
    const id = `${endpoint}/${model}`
    await app.registry.getEndpoint(endpoint)?.checkHealth()
    if (app.mlx.endpointNames.includes(endpoint)) await app.mlx.deleteModel(model)
    else await deleteOllamaModel(app, id)
    logStatus(`Deleted ${id}.`)
  })
}
