import { join } from 'node:path'
import { app as electron } from 'electron'
import fileLog from 'electron-log/node.js'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { createApp } from '../app.ts'
import { GatewayController } from '../gateway/gateway-controller.ts'
import type { DataPaths } from '../platform/data-paths.ts'
import { StoreError } from '../store/store-error.ts'
import { createChatHandlers } from './handlers/chat.ts'
import { applyPendingRestore, createDataHandlers } from './handlers/data.ts'
import { createEndpointHandlers } from './handlers/endpoints.ts'
import { createExportHandlers } from './handlers/export.ts'
import { createGatewayHandlers } from './handlers/gateway.ts'
import { createHookHandlers } from './handlers/hooks.ts'
import { createLabelHandlers } from './handlers/labels.ts'
import { createLearningHandlers } from './handlers/learning.ts'
import { createMcpHandlers } from './handlers/mcp.ts'
import { createMlxHandlers } from './handlers/mlx.ts'
import { createModelSetupHandlers } from './handlers/model-setup.ts'
import { createParameterHandlers } from './handlers/parameters.ts'
import { createPrivacyHandlers } from './handlers/privacy.ts'
import { createPromptHandlers } from './handlers/prompts.ts'
import { createSearchHandlers } from './handlers/search.ts'
import { createSettingsHandlers } from './handlers/settings.ts'
import { createSideQuestionHandlers } from './handlers/side-questions.ts'
import { installMenu } from './menu.ts'
import { registerPromptNotifications } from './notifications.ts'
import { createRecoveryHandlers, startRecoveryMode } from './recovery.ts'
import { registerRequestHandlers } from './request-dispatcher.ts'
import { startStateSync } from './state-sync.ts'

/** Timeout for hooks that are still running at quit; short, so that they do not delay the exit. */
const QUIT_HOOK_TIMEOUT_MS = 2000

function startServices(dataPaths: DataPaths, showWindow: () => void): void {
  fileLog.transports.file.resolvePathFn = () => join(dataPaths.directory, 'logs', 'turnout.log')
  fileLog.transports.console.level = 'warn'
  const app = createApp(dataPaths, fileLog)
  const gateway = new GatewayController(app)
  registerRequestHandlers({
    ...createChatHandlers(app),
    ...createParameterHandlers(app),
    ...createSearchHandlers(app),
    ...createSettingsHandlers(app),
    ...createLabelHandlers(app),
    ...createExportHandlers(app),
    ...createDataHandlers(app),
    ...createEndpointHandlers(app),
    ...createModelSetupHandlers(app),
    ...createMlxHandlers(app),
    ...createMcpHandlers(app),
    ...createHookHandlers(app),
    ...createPromptHandlers(app),
    ...createSideQuestionHandlers(app),
    ...createPrivacyHandlers(app),
    ...createLearningHandlers(app),
    ...createGatewayHandlers(gateway),
    ...createRecoveryHandlers(dataPaths, { app, close: closeServices }),
  })
  const stopStateSync = startStateSync(app, gateway)
  app.prompts.attachFrontend()
  registerPromptNotifications(app, showWindow)
  // Deferred, so that the IPC requests that block the first render are answered first.
  setTimeout(() => installMenu(showWindow))

  let closePromise: Promise<void> | undefined
  function closeServices(): Promise<void> {
    stopStateSync()
    closePromise ??= gateway
      .close()
      .then(() => app.close(QUIT_HOOK_TIMEOUT_MS))
      .catch((error) => fileLog.warn(`Failed to close the services: ${getErrorMessage(error)}`))
    return closePromise
  }
  electron.once('will-quit', (event) => {
    event.preventDefault()
    void closeServices().finally(() => electron.exit())
  })
}

/** Starts the services and IPC handlers, or enters recovery mode if the database cannot be opened. */
export function initializeApp(dataPaths: DataPaths, showWindow: () => void): void {
  applyPendingRestore(dataPaths)
  try {
    startServices(dataPaths, showWindow)
  } catch (error) {
    if (!(error instanceof StoreError)) throw error
    startRecoveryMode(dataPaths, error)
  }
}
