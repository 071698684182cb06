/// <reference types="micromark-extension-llm-math" />
import type { Code, Construct, Effects, Extension, State } from 'micromark-util-types'

const DOLLAR = 36
const BACKSLASH = 92
const BACKTICK = 96

/** micromark encodes tabs and line endings as negative codes. */
const isWhitespaceOrEof = (code: Code): boolean => code === null || code <= 32
const isLineEnding = (code: Code): boolean => code === null || code < -2
/** Whether `code`, after a dollar sign, starts a price or a shell variable, as in `$5-$10` or `$HOME/$USER`. */
const isPriceOrVariableStart = (code: Code): boolean => code !== null && /[\dA-Z{$]/.test(String.fromCharCode(code))

function tokenizeDollarMath(effects: Effects, ok: State, nok: State): State {
  let previousCode: Code = null

  function consumeDollarSign(code: Code): void {
    effects.enter('mathTextSequence')
    effects.consume(code)
    effects.exit('mathTextSequence')
  }

  const handleContentStart: State = (code) => {
    if (isWhitespaceOrEof(code) || code === DOLLAR) return nok(code)
    effects.enter('mathTextData')
    return handleContent(code)
  }

  const handleContent: State = (code) => {
    if (isLineEnding(code) || code === BACKTICK) return nok(code)
    if (code !== DOLLAR || previousCode === BACKSLASH) {
      previousCode = previousCode === BACKSLASH && code === BACKSLASH ? 0xfffd : code
      effects.consume(code)
      return handleContent
    }
    if (isWhitespaceOrEof(previousCode)) return nok(code)
    effects.exit('mathTextData')
    consumeDollarSign(code)
    effects.exit('mathText')
    return (nextCode) => (isPriceOrVariableStart(nextCode) ? nok(nextCode) : ok(nextCode))
  }

  return (code) => {
    effects.enter('mathText')
    consumeDollarSign(code)
    return handleContentStart
  }
}

const construct: Construct = { name: 'dollarMath', tokenize: tokenizeDollarMath, previous: (code) => code !== DOLLAR }

/**
 * Parses `$x^2$` by Pandoc's rule: no whitespace directly inside either delimiter, and no digit after the closing one.
 */
export const dollarMathExtension: Extension = { text: { [DOLLAR]: construct } }
