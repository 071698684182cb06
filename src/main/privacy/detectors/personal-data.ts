import type { Detector } from './detector.ts'

/** Reserved and local domains, and file names such as `icon@2x.png`. */
const NON_EMAIL_DOMAIN =
  /(?:^|\.)example\.\w+$|noreply|\.(?:example|test|invalid|local|localhost|localdomain|png|jpe?g|gif|svg|webp|js|ts|css|json|service|socket|patch|dot|shape|transpose|weights?|bias)$|^self\./i
const CARD_ISSUER = /^(?:4\d{15}|(?:5[1-5]|2[2-7]|35|6[025])\d{14}|3[47]\d{13}|3[068]\d{12})$/

function extractDigits(text: string): string {
  return text.replace(/\D/g, '')
}

function isLuhnValid(digits: string): boolean {
  const terms = [...digits].reverse().map((digit, index) => Number(digit) * (1 + (index % 2)))
  return terms.reduce((sum, term) => sum + (term > 9 ? term - 9 : term), 0) % 10 === 0
}

function extractEmail({ 1: name = '', 2: domain = '', input, index }: RegExpExecArray): string | null {
  // Exclude decorators in diffs (`+@pytest.fixture`), Git remotes (`git@host`) and URL userinfo.
  if (!/[\p{L}\d]$/u.test(name) || /^[+-]?(?:git|no-?reply)$/i.test(name) || NON_EMAIL_DOMAIN.test(domain)) return null
  const precedingText = input.slice(Math.max(0, index - 100), index)
  if (/:\/\/[^\s/"',]*$/.test(precedingText)) return null
  // Exclude SSH destinations such as `ssh ana@dgx.lab.org`.
  const isRemoteCopy = /\b(?:scp|rsync) [^\n]*$/.test(precedingText) && input[index + domain.length + 1] === ':'
  if (isRemoteCopy || /\bssh(?: -\w(?: [^\s-]\S*)?){0,4} [\w.-]+$/.test(precedingText)) return null
  return `${name.replace(/^[+.-]+/, '')}@${domain}`.toLowerCase()
}

/** The match may include the following word, so the mod-97 checksum is tested at each whitespace boundary. */
function extractIban([match]: RegExpExecArray): string | null {
  let account = ''
  for (const group of match.split(/\s+/)) {
    account += group
    if (account.length < 15 || account.length > 34) continue
    const number = (account.slice(4) + account.slice(0, 4)).replace(
      /[A-Z]/g,
      (letter) => `${letter.charCodeAt(0) - 55}`,
    )
    if (BigInt(number) % 97n === 1n) return account
  }
  return null
}

function normalizePhoneNumber(number: string): string | null {
  const digits = extractDigits(number)
  return digits.length >= 9 && digits.length <= 15 && !/^(\d)\1+$/.test(digits) ? digits : null
}

function extractChineseId([id]: RegExpExecArray): string | null {
  const sum = [...id].reduce((total, digit) => (total * 2 + (digit === 'X' ? 10 : Number(digit))) % 11, 0)
  return sum === 1 ? id : null
}

export const PERSONAL_DATA_DETECTORS: Detector[] = [
  {
    kind: 'email',
    // Anchored at `@` with a lookbehind, which is much faster than attempting a match at every word.
    pattern: /@(?<=([\w.+\-\u00c0-\u024f]{1,64})@)((?:[A-Za-z\d\u00c0-\u024f-]{1,63}\.){1,5}[A-Za-z]{2,24})(?![\w(])/g,
    extractValue: extractEmail,
  },
  {
    kind: 'card',
    pattern: /\b(?<!\d\.|\w-)[2-6]\d{3}(?:(?:[ \t-]{0,3}\d{4}){3}|[ \t-]{0,3}\d{6}[ \t-]{0,3}\d{4,5})\b(?!\.\d|-\w)/g,
    extractValue: ([match]) => {
      const digits = extractDigits(match)
      const isYears = /^(?:20\d\d\D+){3}/.test(match)
      return !isYears && CARD_ISSUER.test(digits) && isLuhnValid(digits) ? digits : null
    },
  },
  { kind: 'iban', pattern: /\b[A-Z]{2}\d{2}(?:[ \t]{0,3}[A-Z\d]){11,30}\b/g, extractValue: extractIban },
  {
    kind: 'national_id',
    // US Social Security, South Korean resident registration and UK National Insurance numbers.
    pattern:
      /\b(?<![\w.]-)(?:(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}|\d\d(?:0[1-9]|1[0-2])[0-3]\d-[1-8]\d{6}|[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D])\b(?!-\w)/g,
  },
  {
    kind: 'national_id',
    pattern: /\b(?<!\.)[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]\b/g,
    extractValue: extractChineseId,
  },
  {
    kind: 'national_id',
    pattern:
      /\b(?:ssn|social security|aadhaar|passport)(?: (?:number|no\.?))?(?: is)?["':=# ]{1,6}([A-Z]{0,2}\d[\d -]{5,13}\d)\b/gi,
    extractValue: ([, id]) => id ?? null,
  },
  {
    kind: 'phone',
    pattern: /\+(?<![\w)+]\+)[1-9]\d{0,2}(?:[ .()-]{0,3}\d){7,13}\b/g,
    // Exclude signed decimals and added diff lines that start with a date.
    extractValue: ([match]) =>
      /^\+\d+\.\d+(?:[ -]|$)|^\+\d{4}-\d\d-/.test(match) ? null : normalizePhoneNumber(match),
  },
  {
    kind: 'phone',
    // North American numbers and South Korean mobile numbers.
    pattern:
      /(?:\([2-9]\d\d\) {0,3}\d{3}[ .-]|\b(?<![\w.]-|\d\.)(?:[2-9]\d\d([.-])\d{3}\1|01[016-9]-\d{3,4}-))\d{4}\b(?![.-]\d)/g,
    extractValue: ([match]) => normalizePhoneNumber(match),
  },
  {
    kind: 'phone',
    pattern:
      /(?:phone|\btel|mobile|\bcell|\bmy number|whatsapp|(?:call|reach|text) me (?:at|on))(?:[ _]?number)?(?: is)?["':=. ]{1,6}(\(?\d(?:[ ./()-]{0,2}\d){8,14})\b/gi,
    extractValue: ([, number = '']) => normalizePhoneNumber(number),
  },
]
