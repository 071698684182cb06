import { dialog } from 'electron'
import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { setupRequests } from '../../../shared/ipc/model-setup.ts'
import type { App } from '../../app.ts'
import { ModelPreloader } from '../../chat/model-preloader.ts'
import { parseHubReference } from '../../model-setup/hub/reference.ts'
import {
  deleteOllamaModel,
  listLoadedOllamaModels,
  loadOllamaModel,
  unloadOllamaModel,
} from '../../model-setup/ollama/manage-models.ts'
import { parseLibraryName } from '../../model-setup/ollama/pull-model.ts'

export function createModelSetupHandlers(app: App): RequestHandlers<typeof setupRequests> {
  const { setup, registry, ollama, chat } = app
  const preloader = new ModelPreloader(app)
  // Re-enable automatic startup of a user-stopped Ollama server when a turn is in progress.
  chat.events.subscribe((event) => event.type === 'stage' && event.stage && ollama.allowStart())
  return {
    'setup.get': () => setup.state,
    'setup.check': () => setup.checkOllama(),
    'setup.stop': () => setup.stopOllama(),
    'setup.restart': () => setup.restartOllama(),
    'setup.install': () => setup.enqueueInstall(),
    'setup.downloadModel': ({ source, tier, endpoint }) => {
      // Validate `source.name` before queueing the job, so that the dialog can display the error.
      if (source.kind === 'library') parseLibraryName(source.name)
      if (source.kind === 'hub') parseHubReference(source.name)
      setup.enqueueAddModel(source, tier, endpoint)
    },
    'setup.pause': ({ id }) => setup.jobs.pauseJob(id),
    'setup.retry': ({ id }) => setup.jobs.retryJob(id),
    'setup.remove': ({ id }) => setup.jobs.removeJob(id),
    'setup.selectDirectory': async () => {
      const { filePaths } = await dialog.showOpenDialog({
        title: "Choose a model's folder",
        properties: ['openDirectory'],
      })
      return filePaths[0] ?? null
    },
    'ollama.listLoaded': ({ endpoint }) => listLoadedOllamaModels(registry, endpoint),
    'ollama.load': ({ id, confirmed }) => loadOllamaModel(registry, id, confirmed),
    'ollama.unload': ({ id }) => unloadOllamaModel(registry, id),
    'ollama.delete': ({ id }) => deleteOllamaModel(app, id),
    'ollama.preload': (draft) => preloader.preloadModel(draft),
  }
}
