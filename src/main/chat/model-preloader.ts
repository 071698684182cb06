import { freemem, totalmem } from 'node:os'
import type { Message, Pins } from '../../shared/chat/conversation.ts'
import { fitsInMemory } from '../../shared/endpoints/memory-estimate.ts'
import { canonicalizeModelName, type LoadedModel } from '../../shared/endpoints/model-setup.ts'
import { formatModelId, type ServingModel } from '../../shared/endpoints/models.ts'
import type { EndpointRegistry } from '../endpoints/endpoint-registry.ts'
import { listLoadedOllamaModels, loadOllamaModel } from '../model-setup/ollama/manage-models.ts'
import { canStartServerAtUrl, type OllamaRuntime } from '../model-setup/ollama/ollama-runtime.ts'
import { startRoutedTurn } from '../routing/start-turn.ts'
import { getActivePath } from './active-path.ts'
import { buildClassifierInput } from './roles/classifier-input.ts'
import { getCurrentRoleSession, getPendingRoleSwitch } from './roles/role-sessions.ts'
import { resumeRoute } from './turn/resume-route.ts'
import type { TurnDependencies } from './turn/turn-dependencies.ts'

/** Ollama's default for `OLLAMA_MAX_LOADED_MODELS`. */
const DEFAULT_MAX_LOADED_MODELS = 3

type PreloaderDependencies = Pick<TurnDependencies, 'store' | 'settings' | 'classifier' | 'dispatch'> & {
  registry: EndpointRegistry
  ollama: OllamaRuntime
}

export interface PreloadDraft {
  conversation: string | null
  text: string
  pins: Pins
}

/**
 * Returns whether a managed Ollama can load `sizeBytes` more without evicting a model. Returns false if a discrete GPU
 * is in use, because its free memory is unknown.
 */
function canLoadWithoutEviction(loadedModels: LoadedModel[], sizeBytes: number): boolean {
  if (loadedModels.length >= (Number(process.env.OLLAMA_MAX_LOADED_MODELS) || DEFAULT_MAX_LOADED_MODELS)) return false
  if (process.platform === 'darwin')
    return fitsInMemory(
      loadedModels.reduce((sum, { bytes }) => sum + bytes, sizeBytes),
      totalmem(),
    )
  return loadedModels.every(({ gpuBytes }) => gpuBytes === 0) && fitsInMemory(sizeBytes, freemem())
}

/** Loads the model predicted for a draft while the user is typing. The draft text is never sent outside the process. */
export class ModelPreloader {
  readonly #dependencies: PreloaderDependencies
  #isPreloading = false

  constructor(dependencies: PreloaderDependencies) {
    this.#dependencies = dependencies
  }

  async preloadModel(draft: PreloadDraft): Promise<void> {
    if (this.#isPreloading) return
    this.#isPreloading = true
    try {
      const path = (draft.conversation !== null && getActivePath(this.#dependencies.store, draft.conversation)) || []
      const predictedModel = await this.#predictModel(draft, path)
      if (predictedModel && (await this.#shouldPreload(predictedModel, path)))
        await loadOllamaModel(this.#dependencies.registry, formatModelId(predictedModel), false)
    } finally {
      this.#isPreloading = false
    }
  }

  async #predictModel(
    { conversation: conversationId, text, pins }: PreloadDraft,
    path: Message[],
  ): Promise<ServingModel | null> {
    const { store, classifier, dispatch } = this.#dependencies
    const settings = this.#dependencies.settings.current
    const manualRole = getPendingRoleSwitch(path) ?? pins.role
    const conversation = store.conversations.find(conversationId ?? '')
    const attachments = store.attachments.listDraftAttachments(conversationId)
    const { routeSession } = await startRoutedTurn(classifier, settings, {
      ...buildClassifierInput(
        path,
        { text, attachments },
        conversation?.workspace ?? null,
        store.attachments.readContent,
      ),
      currentRole: getCurrentRoleSession(path, settings.roles).role,
      isAutoRoleEnabled: conversation?.autoRole ?? settings.multi_role_router.auto,
      route: pins.route,
      overrideRole: (selection) => (manualRole ? { ...selection, role: manualRole, source: 'manual' } : selection),
      resumeRoute: (route) => resumeRoute(store, settings, { route, path, sessionId: path.at(-1)?.session }),
    })
    const inputTokens = routeSession.getCachedTokenCount()
    return dispatch.predictModel(routeSession.predictTarget({ pins, inputTokens }), conversationId)
  }

  async #shouldPreload({ endpoint: endpointName, model, zone }: ServingModel, path: Message[]): Promise<boolean> {
    const { registry, ollama } = this.#dependencies
    const endpoint = registry.getEndpoint(endpointName)
    if (zone !== 'device' || !endpoint?.capabilities.canPreload) return false
    const loadedModels = await listLoadedOllamaModels(registry, endpointName)
    const isLoaded = (modelName: string): boolean =>
      loadedModels.some((loadedModel) => canonicalizeModelName(loadedModel.name) === canonicalizeModelName(modelName))
    if (isLoaded(model)) return false
    const conversationModel = path
      .filter((message) => message.kind === 'assistant')
      .findLast(({ served }) => served)?.served
    if (conversationModel?.endpoint !== endpointName || !isLoaded(conversationModel.model)) return true
    // An unmanaged Ollama may be configured to keep only one model loaded.
    return (
      canStartServerAtUrl(endpoint.url) &&
      ollama.isManaged &&
      canLoadWithoutEviction(loadedModels, endpoint.findModel(model)?.size ?? Infinity)
    )
  }
}
