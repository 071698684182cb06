import type { ClarifyQuestion } from './prompts.ts'

/** The result of parsing user input as an answer to a question. */
type ParsedAnswer =
  | { type: 'choices'; choiceIndexes: number[] }
  | { type: 'skip' | 'other' | 'text' }
  | { type: 'rejected_selection'; validationError: string }

const NUMBER_PATTERN = /^[-+]?\d+[.)]?$/
const DIGIT_PATTERN = /^[-+]?\d[.)]?$/

export const RECOMMENDED_TAG = /\(recommended\)$/i

function normalizeLabel(text: string): string {
  return text.normalize('NFKC').trim().replace(RECOMMENDED_TAG, '').trim().toLowerCase()
}

function parseNumber(token: string): number | null {
  return NUMBER_PATTERN.test(token) ? Number.parseInt(token, 10) : null
}

/**
 * Returns the integer that each choice denotes, or null. A label with a unit, such as "4 GPUs", denotes its integer only
 * if every label starts with a different one.
 */
function getChoiceValues(choices: readonly string[]): (number | null)[] {
  const labels = choices.map(normalizeLabel)
  const leadingValues = labels.map((label) => parseNumber(/^\d+(?![\d.,:/-])/.exec(label)?.[0] ?? ''))
  const areQuantities = !leadingValues.includes(null) && new Set(leadingValues).size === labels.length
  return areQuantities ? leadingValues : labels.map(parseNumber)
}

/**
 * Returns the index of the row that `number` selects, or -1. The row after the last choice is "Other". A choice's value
 * takes precedence over a row's position.
 */
function findRowIndex(choices: readonly string[], number: number): number {
  const valueIndex = getChoiceValues(choices).indexOf(number)
  if (valueIndex >= 0) return valueIndex
  return number >= 1 && number <= choices.length + 1 ? number - 1 : -1
}

/** Returns the digits that select the row at `rowIndex`, the choice's value before its position. May be empty. */
export function getRowDigits(choices: readonly string[], rowIndex: number): number[] {
  return [...new Set([getChoiceValues(choices)[rowIndex] ?? -1, rowIndex + 1])].filter(
    (number) => number >= 0 && number <= 9 && findRowIndex(choices, number) === rowIndex,
  )
}

/** Parses `input` against the question's `choices`. `isFreeText` is true if the user has already selected "Other". */
export function parseAnswerText(
  { choices, multiSelect }: ClarifyQuestion,
  input: string,
  isFreeText: boolean,
): ParsedAnswer {
  const text = normalizeLabel(input)
  // In free-text mode, a number is a literal answer, not a choice number.
  if (isFreeText || choices.length === 0) return { type: text === 'skip' ? 'skip' : 'text' }

  const labels = choices.map(normalizeLabel)
  const resolveToken = (token: string): number => {
    const number = parseNumber(token)
    return number === null || labels.includes(token) ? labels.indexOf(token) : findRowIndex(choices, number)
  }
  const isChoiceIndex = (rowIndex: number): boolean => rowIndex >= 0 && rowIndex < choices.length
  const rowIndex = resolveToken(text)
  if (isChoiceIndex(rowIndex)) return { type: 'choices', choiceIndexes: [rowIndex] }
  if (text === 'skip') return { type: 'skip' }
  if (text === 'other' || rowIndex === choices.length) return { type: 'other' }

  const words = text.split(/[\s,、،]+/).filter(Boolean)
  const isNumeric = words.every((word) => NUMBER_PATTERN.test(word))
  const tokens = isNumeric
    ? words
    : text
        .split(/[,、،]/)
        .map(normalizeLabel)
        .filter(Boolean)
  if (tokens.length === 0) return { type: 'text' }
  const invalidToken = tokens.find((token) => !isChoiceIndex(resolveToken(token)))
  const choiceIndexes = [...new Set(tokens.map(resolveToken))]
  if (invalidToken === undefined && (multiSelect || choiceIndexes.length === 1))
    return { type: 'choices', choiceIndexes }

  // Only single digits can be mistyped positions, and only if the choices are not numbers themselves.
  const hasNumericChoice = labels.some((label) => /^\d/.test(label))
  if (hasNumericChoice || !tokens.every((token) => DIGIT_PATTERN.test(token))) return { type: 'text' }
  const reason = invalidToken === undefined ? 'This question takes one choice.' : `"${invalidToken}" is not a choice.`
  return {
    type: 'rejected_selection',
    validationError: `${reason} Pick from 1 to ${labels.length}, type ${labels.length + 1} to give your own answer, or "skip".`,
  }
}
