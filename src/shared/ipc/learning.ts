import { z } from 'zod'
import { MAX_MESSAGE_LENGTH } from '../chat/limits.ts'
import {
  type FitAttempt,
  LEARNER_KINDS,
  type LearningState,
  type RoutePreview,
  type TrainingReport,
} from '../routing/learning.ts'
import { defineRequest } from './define-request.ts'

const learnerRequestSchema = z.strictObject({ kind: z.enum(LEARNER_KINDS) })

export const learningRequests = {
  'learning.get': defineRequest(z.undefined()).withResponse<LearningState>(),
  /** Opens a file dialog and trains from the selected file. Returns null if the dialog is cancelled. */
  'learning.trainFromFile': defineRequest(z.undefined()).withResponse<TrainingReport | null>(),
  'learning.refit': defineRequest(learnerRequestSchema).withResponse<FitAttempt>(),
  'learning.rollBack': defineRequest(learnerRequestSchema).withResponse<void>(),
  'learning.reset': defineRequest(learnerRequestSchema).withResponse<void>(),
  'learning.preview': defineRequest(
    z.strictObject({ text: z.string().min(1).max(MAX_MESSAGE_LENGTH), route: z.string().optional() }),
  ).withResponse<RoutePreview>(),
}

export interface LearningPushEvents {
  learning: LearningState
}
