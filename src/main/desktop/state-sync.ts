import { nativeTheme } from 'electron'
import type { TurnEvent } from '../../shared/chat/turn-events.ts'
import { getEnabledRoles } from '../../shared/routing/roles.ts'
import type { SettingsState } from '../../shared/settings/settings.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { App } from '../app.ts'
import type { GatewayController } from '../gateway/gateway-controller.ts'
import { pushToRenderer } from './ipc.ts'

/** Maximum delay before the renderer is notified of database writes by another process, such as the CLI. */
const DATABASE_POLL_INTERVAL_MS = 1000
/** The first endpoint health check loads the HTTP client, so it is deferred until the renderer has started. */
const FIRST_HEALTH_CHECK_DELAY_MS = 300

function affectsConversationList(event: TurnEvent): boolean {
  return event.type === 'done' || (event.type === 'stage' && event.stage.name === 'routing')
}

/**
 * Forwards state changes to the renderer and starts the desktop-only watchers and timers. Returns a function that
 * clears the timers.
 */
export function startStateSync(app: App, gateway: GatewayController): () => void {
  const { settings, store, chat, classifier, registry, setup, log } = app
  chat.events.subscribe((event) => {
    pushToRenderer('turn', event)
    if (affectsConversationList(event)) pushToRenderer('conversations', { isExternal: false })
  })
  registry.changes.subscribe((state) => pushToRenderer('registry', state))
  setup.changes.subscribe((state) => pushToRenderer('setup', state))
  app.mlx.changes.subscribe((state) => pushToRenderer('mlx', state))
  app.toolRegistry.mcp.changes.subscribe((state) => pushToRenderer('mcp', state))
  app.hooks.changes.subscribe((state) => pushToRenderer('hooks', state))
  app.prompts.changes.subscribe((state) => pushToRenderer('prompts', state))
  app.sideQuestions.changes.subscribe((state) => pushToRenderer('side', state))
  app.learning.changes.subscribe((state) => pushToRenderer('learning', state))
  gateway.changes.subscribe((state) => pushToRenderer('gateway', state))
  gateway.traffic.subscribe((calls) => pushToRenderer('traffic', calls))
  classifier.statusChanges.subscribe((status) => pushToRenderer('classifier', status))

  const applySettings = (state: SettingsState): void => {
    nativeTheme.themeSource = state.settings.appearance.theme
    pushToRenderer('settings', state)
    // Ignore the rejection: the error reaches the renderer through the classifier status.
    classifier.prepareRoles(getEnabledRoles(state.settings.roles), { lazy: true }).catch(() => {})
  }
  settings.changes.subscribe(applySettings)
  applySettings(settings.state)
  settings.watch()
  app.hooks.watchFiles()
  app.learning.startPolling()
  const healthCheckTimer = setTimeout(() => registry.start(), FIRST_HEALTH_CHECK_DELAY_MS)

  let lastDataVersion = store.database.dataVersion
  const pollTimer = setInterval(() => {
    try {
      const version = store.database.dataVersion
      if (chat.runCleanup() || version !== lastDataVersion) pushToRenderer('conversations', { isExternal: true })
      lastDataVersion = version
    } catch (error) {
      log.warn(`Failed to poll the database for changes: ${getErrorMessage(error)}`)
    }
  }, DATABASE_POLL_INTERVAL_MS)
  return () => {
    clearTimeout(healthCheckTimer)
    clearInterval(pollTimer)
  }
}
