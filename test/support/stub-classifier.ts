import type { MessageClassifier } from '../../src/main/classification/message-classifier.ts'
import { Emitter } from '../../src/shared/util/emitter.ts'

/** Returns difficulty 0.1 and no role for every message, so scripts do not load the embedding model. */
export const stubClassifier = {
  status: { state: 'ready' },
  statusChanges: new Emitter(),
  prepareRoles: async () => {},
  close: async () => {},
  classifyMessage: async () => ({
    ranking: [],
    isConfident: false,
    continuation: false,
    intent: 'request',
    difficulty: 0.1,
  }),
} as unknown as MessageClassifier
