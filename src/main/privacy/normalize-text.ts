/** Matches up to 8 backslashes, because each level of JSON nesting doubles them. */
const ESCAPE_SEQUENCE = /\\{1,8}(?:u([\da-fA-F]{4})|([nrt"'/]))/g
const ESCAPED_CHARACTERS: Record<string, string> = { n: '\n', r: '\r', t: '\t' }
// biome-ignore lint/suspicious/noControlCharactersInRegex: matches ANSI color codes, which grep inserts inside matches
const INVISIBLE_CHARACTERS = /\x1b\[[\d;]{0,20}[mK]|[\0\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]/g
const HOMOGLYPHS = /[\u00a0\u2000-\u200a\u2010-\u2015\u2018\u2019\u201c\u201d\u202f\u205f\u2212\u3000\uff01-\uff5e]/g

function toAscii(character: string): string {
  if (character >= '\uff01') return character.normalize('NFKC')
  if ('‘’'.includes(character)) return "'"
  if ('“”'.includes(character)) return '"'
  return /\s/.test(character) ? ' ' : '-'
}

/** Decodes escape sequences, removes invisible characters and maps homoglyphs to ASCII. */
export function normalizeForScanning(text: string): string {
  return text
    .replace(ESCAPE_SEQUENCE, (_, code: string | undefined, letter: string) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPED_CHARACTERS[letter] ?? letter),
    )
    .replace(INVISIBLE_CHARACTERS, '')
    .replace(HOMOGLYPHS, toAscii)
}
