/**
 * Scripts without word separators: Thai, Lao, Myanmar, Khmer, kana and Han, plus Hangul, where particles attach to
 * words. Uses fixed code point ranges instead of Unicode properties, because deleting a row from the FTS index requires
 * identical tokenization in every runtime.
 */
const UNSPACED_CHARACTER_CLASS =
  '[\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3005-\\u3007\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af\\u{20000}-\\u{3ffff}]'
const UNSPACED_GLOBAL_PATTERN = new RegExp(UNSPACED_CHARACTER_CLASS, 'gu')
const UNSPACED_PATTERN = new RegExp(UNSPACED_CHARACTER_CLASS, 'u')

/** Normalizes case, diacritics and character width. */
export function foldText(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .replaceAll('ß', 'ss')
}

/**
 * Folds `text` and makes each character of an unspaced script a separate token. Changing the output requires a
 * migration.
 */
export function toIndexText(text: string): string {
  return foldText(text).replace(UNSPACED_GLOBAL_PATTERN, ' $& ')
}

export function isUnspacedScript(token: string): boolean {
  return UNSPACED_PATTERN.test(token)
}

/** Tokens that must match consecutively. */
export type SearchPhrase = string[]

/** Keeps only letters and digits, so that `query` cannot inject FTS operators. */
export function parseSearchPhrases(query: string): SearchPhrase[] {
  return [...new Set(query.split(/\s+/))].flatMap((term) => {
    const tokens = toIndexText(term).match(/[\p{L}\p{N}]+/gu)
    return tokens ? [tokens] : []
  })
}
