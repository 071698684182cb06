import { generateGatewayToken, launchGateway } from '../gateway/gateway-controller.ts'
import { onTerminationSignal } from '../platform/termination-signals.ts'
import { requireValidSettings, tryLoadClassifier } from './startup.ts'
import { logStatus, printOutput } from './terminal.ts'
import { withApp } from './with-app.ts'

function parsePort(text: string): number {
  if (!/^\d+$/.test(text.trim()) || Number(text) > 65_535) {
    throw new Error(`--port must be an integer from 0 to 65535, but got "${text}".`)
  }
  return Number(text)
}

function readTokenFromEnvironment(): string | undefined {
  const token = process.env.TURNOUT_TOKEN?.trim()
  if (token && /[^ -~]/.test(token))
    throw new Error('TURNOUT_TOKEN contains a character outside printable ASCII, which an HTTP header cannot carry.')
  return token || undefined
}

export async function runServeCommand(options: { port?: string }): Promise<void> {
  const port = options.port === undefined ? undefined : parsePort(options.port)
  const configuredToken = readTokenFromEnvironment()
  const token = configuredToken ?? generateGatewayToken()
  await withApp(async (app) => {
    const settings = requireValidSettings(app.settings)
    await tryLoadClassifier(app.classifier, settings, app.learning)
    app.settings.changes.subscribe(
      ({ validationError }) => validationError && logStatus(`Keeping the last valid settings. ${validationError}`),
    )
    app.settings.watch()
    app.hooks.watchFiles()
    app.registry.start()
    const gateway = await launchGateway(app, { port: port ?? settings.gateway.port, token })
    const shutdownRequested = new Promise<void>(onTerminationSignal)
    printOutput(`Listening on ${gateway.url}\n${configuredToken ? '' : `Token: ${token}\n`}`)
    await shutdownRequested
    await gateway.close()
  })
}
