/** Patterns whose matches are counted in the lowercase text. */
const COUNTED_PATTERNS = [
  /\S+/g,
  /\w{9,}/g,
  /[.?!](?:\s|$)/g,
  /,\s/g,
  /\n/g,
  /\d+(?:[.,]\d+)*/g,
  /\d{3,}/g,
  /\d\.\d/g,
  /[-+*/=^<>]/g,
  /%|percent/g,
  /\p{Sc}/gu,
  /\d\/\d|\b(?:half|third|quarter)/g,
  /\b(?:than|twice|times)\b/g,
  /\b(?:each|every|per)\b/g,
  /\b(?:not|except|false|least|never)\b/g,
  /\b(?:if|when|after|before|then|remaining|left|rest)\b/g,
]
const OPTION_PATTERN = /^\(?[A-J][.)] .*/gm

/**
 * Returns structural features of `text` that the embedding captures poorly: length, quantities, conditions and
 * multiple-choice options.
 */
export function extractShapeFeatures(text: string): number[] {
  const lowerCaseText = text.toLowerCase()
  const options = text.match(OPTION_PATTERN) ?? []
  const optionsText = options.join(' ')
  const lengths = options.map((option) => option.length)
  const computeMatchRatio = (pattern: RegExp): number => (text.match(pattern)?.length ?? 0) / (text.length + 1)
  return [
    ...COUNTED_PATTERNS.map((pattern) => Math.log1p(lowerCaseText.match(pattern)?.length ?? 0)),
    Math.log1p(text.length),
    Math.log1p(text.replace(OPTION_PATTERN, '').length),
    Math.log1p(optionsText.length / (options.length || 1)),
    options.length > 0 ? 1 - Math.min(...lengths) / Math.max(...lengths) : 0,
    options.filter((option) => /\d/.test(option)).length / (options.length || 1),
    computeRepetitionRatio(optionsText),
    computeRepetitionRatio(lowerCaseText),
    computeMatchRatio(/\d/g),
    computeMatchRatio(/\p{Lu}/gu),
  ]
}

function computeRepetitionRatio(text: string): number {
  const words = text.split(/\s+/)
  return 1 - new Set(words).size / words.length
}
