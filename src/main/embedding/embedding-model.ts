/** Everything that determines the vector of a text. */
const ENCODER = {
  repo: 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2',
  revision: 'e8f8c211226b894fcb81acc59f3b34ba3efd5f42',
  quantization: 'int8',
  dimensions: 384,
  /** Inference time grows with the token count; this limit bounds the latency for a long message. */
  maxTokens: 96,
} as const

/** Constants tuned to the cosine similarities of `ENCODER`. Retune them for another model. */
const CALIBRATION = {
  roles: {
    /**
     * Offsets the lower similarity of messages to descriptions. A larger value misclassifies messages of roles that
     * have examples.
     */
    descriptionBonus: 0.04,
    /** Scales the similarity of the nearest user example to be comparable with a mean over several neighbors. */
    singleExampleScale: 0.8,
    /** Upper bound on the score of unrelated texts, and the minimum score of the default role. */
    unrelatedScore: 0.195,
    /** A lower top score is too close to `unrelatedScore` to be confident, regardless of its margin. */
    minConfidentScore: 0.2,
    /** Higher for the default role, because any first-person question is slightly similar to small talk. */
    minConfidentDefaultScore: 0.25,
    /** With a smaller margin over the second role, accuracy is close to chance. */
    minConfidentMargin: 0.005,
    /** Minimum top score for a topic to override an opener such as "so". */
    minStrongTopicScore: 0.38,
    /** Minimum top score for a request to outweigh pasted or attached material. "Fix this" stays below it. */
    minSpecificRequestScore: 0.45,
    /** Converts scores to probabilities: a margin of 0.02 doubles the odds. */
    softmaxScale: 35,
    /** Converts a topic model score to the cosine similarity scale. */
    topicModelScale: 0.25,
    /** The weight of the nearest examples, relative to the scaled topic model score, in ranking the built-in topics. */
    neighborWeight: 0.5,
    /** Subtracted from the built-in scores if the best topic is a general one, so a specialized custom role wins. */
    generalTopicPenalty: 0.04,
    /** Added to the score of a coding role in a conversation with a workspace. */
    workspaceBonus: 0.07,
    /** Added to the score of the role whose last turn called tools. */
    activeRoleBonus: 0.02,
  },
  topics: {
    /** The ridge penalty. */
    penalty: 1.5,
    /** The norm of the term features; the embedding has norm 1. */
    termScale: 1.2,
    /** Scales the inverse document frequency of a term that occurs in no example. */
    unknownTermScale: 0.3,
  },
  /** Paraphrases of a built-in role description exceed this similarity; unrelated ones stay below about 0.48. */
  minScopeSimilarity: 0.53,
  /** Paraphrases of a re-routed message exceed this similarity; messages of different roles rarely reach it. */
  minCorrectionSimilarity: 0.7,
} as const

/** The profile of the embedding model. */
export const EMBEDDING_MODEL = {
  ...ENCODER,
  /**
   * Stored with each example vector and fit. Those with another id are never used, and are recomputed. The published
   * and the converted ONNX files share an id: each is an int8 rounding of the weights at `revision`, so their vectors
   * are in one space, and differ by rounding noise that is far smaller than the difference between two paraphrases.
   */
  id: `${ENCODER.repo}@${ENCODER.revision}/${ENCODER.quantization}:${ENCODER.maxTokens}`,
  calibration: CALIBRATION,
} as const
