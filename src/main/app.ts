import { ChatService } from './chat/chat-service.ts'
import { SideQuestionService } from './chat/side-questions/side-question-service.ts'
import { createMessageClassifier } from './classification/embedding-classifier.ts'
import type { MessageClassifier } from './classification/message-classifier.ts'
import { createDispatch } from './dispatch/dispatch.ts'
import type { Dispatch } from './dispatch/types.ts'
import { EndpointRegistry } from './endpoints/endpoint-registry.ts'
import { HookService } from './hooks/hook-service.ts'
import { LabelRecorder } from './labels/label-recorder.ts'
import { createLearnedStateGetter } from './learning/learned-state.ts'
import { LearningService } from './learning/learning-service.ts'
import { MlxManager } from './model-setup/mlx/mlx-manager.ts'
import { ModelSetup } from './model-setup/model-setup.ts'
import { OllamaRuntime } from './model-setup/ollama/ollama-runtime.ts'
import type { DataPaths } from './platform/data-paths.ts'
import type { Logger } from './platform/logger.ts'
import { ConversationFindings } from './privacy/conversation-findings.ts'
import { PrivacyPolicy } from './privacy/privacy-policy.ts'
import { JudgeClient } from './routing/judges/judge-client.ts'
import { SecretStore } from './settings/secret-store.ts'
import { SettingsFile } from './settings/settings-file.ts'
import { createDataDirectory } from './store/data-directory.ts'
import { openStore, type Store } from './store/store.ts'
import { createClarifyTool } from './tools/prompts/clarify-tool.ts'
import { PromptQueue } from './tools/prompts/prompt-queue.ts'
import { ToolRegistry } from './tools/tool-registry.ts'

/** Idle time before the embedding model (about 100 MB) is unloaded. Typing a message reloads it. */
const CLASSIFIER_IDLE_TIMEOUT_MS = 30_000

export interface App {
  dataPaths: DataPaths
  log: Logger
  settings: SettingsFile
  secrets: SecretStore
  store: Store
  ollama: OllamaRuntime
  registry: EndpointRegistry
  setup: ModelSetup
  mlx: MlxManager
  dispatch: Dispatch
  judges: JudgeClient
  privacyPolicy: PrivacyPolicy
  findings: ConversationFindings
  classifier: MessageClassifier
  learning: LearningService
  chat: ChatService
  hooks: HookService
  prompts: PromptQueue
  toolRegistry: ToolRegistry
  sideQuestions: SideQuestionService
  /** `hookTimeoutMs` limits the wait for hooks that are still running. */
  close(hookTimeoutMs?: number): Promise<void>
}

/** The composition root. Makes no network requests; services connect on first use by an entry point. */
export function createApp(dataPaths: DataPaths, log: Logger, classifierOverride?: MessageClassifier): App {
  createDataDirectory(dataPaths)
  const settings = new SettingsFile(dataPaths.settings)
  const secrets = new SecretStore()
  const store = openStore(dataPaths.database)
  const classifier =
    classifierOverride ??
    createMessageClassifier({
      log,
      idleMs: CLASSIFIER_IDLE_TIMEOUT_MS,
      getLearnedState: createLearnedStateGetter(store.database, () => settings.current),
    })
  const learning = new LearningService({ store, settings, classifier, log })
  const labels = new LabelRecorder(store.database, log)
  const ollama = new OllamaRuntime({ dataDirectory: dataPaths.directory, log })
  const registry = new EndpointRegistry({ settings, secrets, log, startServer: (url) => ollama.ensureRunning(url) })
  const setup = new ModelSetup({ settings, registry, ollama })
  const mlx = new MlxManager({ settings, registry, jobs: setup.jobs })
  const hooks = new HookService({
    directory: dataPaths.hooks,
    settings,
    log,
    getWorkspace: (conversationId) => store.conversations.find(conversationId)?.workspace ?? null,
  })
  const findings = new ConversationFindings(store)
  const privacyPolicy = new PrivacyPolicy(settings, log, findings)
  const dispatch = hooks.instrumentDispatch(
    createDispatch({ registry, settings, privacyPolicy, recordUsage: (record) => labels.recordUsage(record) }),
  )
  const prompts = new PromptQueue({ settings, database: store.database })
  const toolRegistry = new ToolRegistry({
    settings,
    secrets,
    log,
    dataDirectory: dataPaths.directory,
    clarify: createClarifyTool(prompts),
  })
  const sideQuestions = new SideQuestionService({ store, settings, toolRegistry, dispatch, log })
  const dependencies = {
    store,
    settings,
    classifier,
    learning,
    privacyPolicy,
    dispatch,
    judges: new JudgeClient(dispatch),
    hooks,
    prompts,
    toolRegistry,
    sideQuestions,
    log,
  }
  const chat = new ChatService({ ...dependencies, labels, registry })

  async function closeApp(hookTimeoutMs?: number): Promise<void> {
    settings.close()
    await chat.close()
    await learning.close()
    // Close hooks before the remaining services, because a running hook may still send a side question.
    await hooks.close(hookTimeoutMs)
    await Promise.all(
      [sideQuestions, prompts, toolRegistry, setup, registry, classifier].map((service) => service.close()),
    )
    await ollama.close()
    store.database.close()
  }

  return { ...dependencies, dataPaths, secrets, ollama, registry, setup, mlx, findings, chat, close: closeApp }
}
