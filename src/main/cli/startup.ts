import { getEnabledRoles } from '../../shared/routing/roles.ts'
import type { Settings } from '../../shared/settings/settings.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { MessageClassifier } from '../classification/message-classifier.ts'
import type { LearningService } from '../learning/learning-service.ts'
import type { SettingsFile } from '../settings/settings-file.ts'
import { logStatus } from './terminal.ts'

/**
 * Returns the settings, or throws the validation error: a CLI command has no previous valid settings to fall back to.
 */
export function requireValidSettings(file: SettingsFile): Settings {
  const { settings, validationError } = file.state
  if (validationError) throw new Error(validationError)
  return settings
}

const INSTALL_MESSAGES = {
  downloading: 'Downloading the embedding model (first use only)…',
  converting: 'Converting the embedding model (first use only)…',
} as const

/** Logs the start of the download and of the conversion of the embedding model. Returns an unsubscribe function. */
export function reportEmbeddingDownload(classifier: MessageClassifier): () => void {
  const reportedStates = new Set<string>()
  return classifier.statusChanges.subscribe(({ state }) => {
    if ((state !== 'downloading' && state !== 'converting') || reportedStates.has(state)) return
    reportedStates.add(state)
    logStatus(INSTALL_MESSAGES[state])
  })
}

/** Waits until the embedding model is loaded, so that a command's routing result does not depend on timing. */
export async function waitForClassifier(classifier: MessageClassifier, settings: Settings): Promise<void> {
  const unsubscribe = reportEmbeddingDownload(classifier)
  try {
    await classifier.prepareRoles(getEnabledRoles(settings.roles))
  } finally {
    unsubscribe()
  }
}

/** Recomputes what was learned with another embedding model, so that a command's first message is routed with it. */
export async function waitForLearnedState(learning: LearningService): Promise<void> {
  if (!learning.hasStaleData) return
  logStatus('Updating the learned routing for the current embedding model…')
  await learning.updateStaleData()
}

/**
 * Waits for the classifier and the learned state. Logs a load failure instead of rejecting, and then updates the learned
 * state once the classifier's own retry succeeds.
 */
export async function tryLoadClassifier(
  classifier: MessageClassifier,
  settings: Settings,
  learning: LearningService,
): Promise<void> {
  try {
    await waitForClassifier(classifier, settings)
    await waitForLearnedState(learning)
  } catch (error) {
    logStatus(`Routing without the embedding model: ${getErrorMessage(error)}`)
    classifier.statusChanges.subscribe(({ state }) => state === 'ready' && void learning.updateStaleData())
  }
}
