import type { Settings } from '../../shared/settings/settings.ts'
import type { LearnedState } from '../classification/embedding-classifier.ts'
import type { Database } from '../store/database.ts'
import { ExampleStore } from './example-store.ts'
import { LearnerStore } from './learner-store.ts'
import { getModelPairKey } from './model-pair.ts'

/**
 * Returns a read-only getter for the current `LearnedState`. It reloads when any process changes the revision, or when
 * the model pair changes.
 */
export function createLearnedStateGetter(database: Database, getSettings: () => Settings): () => LearnedState {
  const learnerStore = new LearnerStore(database)
  const exampleStore = new ExampleStore(database)
  let learnedState: LearnedState = { corrections: [] }
  let cacheKey: {
    revision?: number
    modelPair?: string
    roleFitId?: number | undefined
    difficultyFitId?: number | undefined
  } = {}
  return () => {
    const { revision } = learnerStore
    const modelPair = getModelPairKey(getSettings())
    if (revision === cacheKey.revision && modelPair === cacheKey.modelPair) return learnedState
    const roleFitId = learnerStore.getLiveFitId('role', modelPair)
    const difficultyFitId = learnerStore.getLiveFitId('difficulty', modelPair)
    learnedState = {
      corrections: exampleStore.listCorrections(),
      roleFit: roleFitId === cacheKey.roleFitId ? learnedState.roleFit : learnerStore.loadFit(roleFitId, 'full'),
      difficultyFit:
        difficultyFitId === cacheKey.difficultyFitId
          ? learnedState.difficultyFit
          : learnerStore.loadFit(difficultyFitId, 'full'),
    }
    cacheKey = { revision, modelPair, roleFitId, difficultyFitId }
    return learnedState
  }
}
