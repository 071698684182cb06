import type { Vector } from '../../embedding/vectors.ts'

/** The input for training or applying a fit. */
export interface MessageSample<Prior> {
  /** The full normalized message text. */
  text: string
  /** The embedding of the excerpt of `text`. */
  vector: Vector
  /** The untrained prediction: a `RoleClassification` or a difficulty. */
  prior: Prior
}
