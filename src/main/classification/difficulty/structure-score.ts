import type { MessageContext } from '../message-classifier.ts'
import { analyzeStructure } from '../message-structure.ts'

/** The offset size at which length is evidence neither way. */
const NEUTRAL_SIZE = 80
/** Flattens the score of short messages, whose length says little: a three-word order can be a large task. */
const SIZE_OFFSET = 20
const MAX_SIZE = 1000
/** In a workspace, a short request can involve many files. */
const WORKSPACE_SCORE = 0.35

/** Matches a short instruction, a colon and prose without a final question, as in "Translate this: ...". */
const QUOTED_PROSE_PATTERN = /^[^:\n.?]{2,80}:(?!\/\/)(?<prose>.{100,})(?<!\?)$/s
/** The fraction of quoted prose that counts as size: a longer text to translate or summarize is not much harder. */
const QUOTED_PROSE_WEIGHT = 0.07

/** Returns `weight` scaled by how far `count` has reached `saturationCount`. */
function scaleWeight(weight: number, count: number, saturationCount: number): number {
  return weight * Math.min(Math.max(count, 0) / saturationCount, 1)
}

/** A log or source file implies a diagnosis or a review, however short the message is. */
function scoreAttachment({ excerpt }: MessageContext['attachments'][number]): number {
  const { codeLineCount, logLineCount } = analyzeStructure(excerpt)
  return 0.5 + Math.max(scaleWeight(3, logLineCount, 2), scaleWeight(1.5, codeLineCount, 5))
}

/** Returns the log-odds that `message` is difficult, from properties that do not depend on its language. */
export function computeStructureScore(message: string, context?: MessageContext): number {
  const { size, codeLineCount, logLineCount, listItemCount, quantityCount, formulaSymbolCount } =
    analyzeStructure(message)
  const isProse = codeLineCount + logLineCount + listItemCount + formulaSymbolCount === 0
  const quotedProse = isProse ? QUOTED_PROSE_PATTERN.exec(message.trim())?.groups?.prose : undefined
  const requestSize = size * (1 - ((1 - QUOTED_PROSE_WEIGHT) * (quotedProse?.length ?? 0)) / (message.length || 1))
  return (
    0.9 * Math.log(Math.min(requestSize + SIZE_OFFSET, MAX_SIZE) / NEUTRAL_SIZE) +
    scaleWeight(0.6, codeLineCount, 5) +
    scaleWeight(1, logLineCount - 1, 3) +
    scaleWeight(0.5, listItemCount, 5) +
    scaleWeight(0.4, quantityCount - 2, 4) +
    scaleWeight(0.4, formulaSymbolCount, 3) +
    Math.max(0, ...(context?.attachments.map(scoreAttachment) ?? [])) +
    (context?.hasWorkspace ? WORKSPACE_SCORE : 0)
  )
}
