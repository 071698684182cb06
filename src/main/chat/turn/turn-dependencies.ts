import type { MessageClassifier } from '../../classification/message-classifier.ts'
import type { Dispatch } from '../../dispatch/types.ts'
import type { HookService } from '../../hooks/hook-service.ts'
import type { LabelRecorder } from '../../labels/label-recorder.ts'
import type { LearningService } from '../../learning/learning-service.ts'
import type { Logger } from '../../platform/logger.ts'
import type { PrivacyPolicy } from '../../privacy/privacy-policy.ts'
import type { JudgeClient } from '../../routing/judges/judge-client.ts'
import type { SettingsFile } from '../../settings/settings-file.ts'
import type { Store } from '../../store/store.ts'
import type { PromptQueue } from '../../tools/prompts/prompt-queue.ts'
import type { ToolRegistry } from '../../tools/tool-registry.ts'
import type { SideQuestionService } from '../side-questions/side-question-service.ts'

export interface TurnDependencies {
  dispatch: Dispatch
  judges: JudgeClient
  labels: LabelRecorder
  hooks: HookService
  prompts: PromptQueue
  sideQuestions: SideQuestionService
  store: Store
  settings: SettingsFile
  privacyPolicy: PrivacyPolicy
  classifier: MessageClassifier
  learning: LearningService
  toolRegistry: ToolRegistry
  log: Logger
}
