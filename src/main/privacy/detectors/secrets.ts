import type { Detector } from './detector.ts'

const API_KEY_PATTERNS = [
  /(?:nvapi|sk|xai|glpat|pplx|xox[abeprs]|xapp|GOCSPX|tskey|pypi)-[\w-]{20,300}/,
  /(?:hf|gsk|r8|npm|gh[pousr]|whsec|shpat|dop_v1|[sr]k_(?:live|test))_[A-Za-z\d]{20,300}/,
  /(?:github_pat|dckr_pat|wandb_v1)_[\w-]{20,300}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /AIza[\w-]{35}/,
  /(?:ya29|hvs)\.[\w-]{20,300}/,
  /SG\.[\w-]{22}\.[\w-]{43}/,
  /AGE-SECRET-KEY-1[A-Z\d]{58}/,
  /\d{8,10}:AA[\w-]{32,33}/,
  /hooks\.slack\.com\/services\/[\w/]{30,100}/,
  /discord\.com\/api\/webhooks\/[\w/-]{40,150}/,
]

/** Matches placeholder values in source code and documentation. */
const PLACEHOLDER =
  /^[<{[(]+[a-z_ ]|^[$%*]+(?:[a-z]+%?$|\w*_\w*%?$|\()|^\$\d$|^0x\w\w$|^(.)\1*$|\$\{|\{\{|\.\.\.|…|\*\*\*|xxxx|example|placeholder|redacted|your[_ -]|^(?:my|the|new|old|test|fake|dummy)?[_ -]?(?:pass(?:word|wd)?|pwd|secret|token)$/i
const TYPE_OR_STATE =
  /^(?:string|number|boolean|object|unknown|undefined|null|none|true|false|required|optional|missing|invalid|incorrect|hidden|secretstr|(?:sha|md|aes|utf|base|argon|pbkdf|bytes|hash)-?\d{1,3}(?:id|-[a-z]+)?)$/i
const CODE_EXPRESSION = /^[A-Za-z_][\w.]*[([]|^[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+!?$|^[~.]*\/|^https?:/

function hasLettersAndDigits(value: string): boolean {
  return /\d/.test(value) && /[A-Za-z]/.test(value)
}

function rejectPlaceholder(value: string | undefined): string | null {
  return value && !PLACEHOLDER.test(value) ? value : null
}

/**
 * Requires a random-looking segment of 10 or more characters, which excludes names such as the CSS class
 * `sk-toggleable__label-arrow`.
 */
function hasRandomSegment(key: string): boolean {
  const isRandomSegment = (segment: string): boolean =>
    hasLettersAndDigits(segment) || /[a-z][A-Z]/.test(segment) || /^[A-Z\d]+$/.test(segment)
  return key.split(/[-_./]/).some((segment) => segment.length >= 10 && isRandomSegment(segment))
}

function createAssignmentPattern(names: string): RegExp {
  const operator =
    /["'*]{0,2}\]?(?:: ?(?:str|string))?((?<=_[A-Z]{3,10}["']), ?(?=["'])|\r?\n[ \t]{1,20}value: |:\r?\n[ \t]{0,20}(?=[^\s:]{4,200}(?:[\r\n]|$))|[ \t]{0,20}(?:=>|:=|:\*\*|[:=])[ \t]{0,20}|(?: for(?: \S{1,40}){1,4}?)?(?: is:?| was|:) )/
  const value = /(?:b?["'`]([^"'`\r\n]{4,200})["'`]|([^\s"'`,;=][^\s"'`,;]{3,199}))/
  return new RegExp(`(${names})${operator.source}${value.source}`, 'gi')
}

function extractAssignedPassword(match: RegExpExecArray): string | null {
  const [, name = '', operator = '', quoted, unquoted = ''] = match
  if (quoted && TYPE_OR_STATE.test(quoted)) return null
  if (quoted) return /password|^\s|\s$/i.test(quoted) && !/\d/.test(quoted) ? null : rejectPlaceholder(quoted)
  const value = unquoted.replace(/[.)}\]]{1,4}$/, '')
  const isEnvAssignment = operator === '=' && name === name.toUpperCase()
  const isCode = isEnvAssignment ? /^[~.]*\/|\(/.test(unquoted) : CODE_EXPRESSION.test(unquoted)
  if (isCode || TYPE_OR_STATE.test(value)) return null
  if (/\d|\w[!@#$%^&*]/.test(value)) return rejectPlaceholder(value)
  // An unquoted word is treated as an identifier or prose, unless it is a complete value in a .env or YAML file.
  const matchEnd = match.index + match[0].length
  const endsLine = /^[ \t]*(?:[\r\n]|$)/.test(match.input.slice(matchEnd, matchEnd + 9))
  const isConfigValue = isEnvAssignment || (/^:[^\n]*$/.test(operator) && value.length >= 6)
  return (endsLine || (isEnvAssignment && name.length > 5)) && isConfigValue && !/passw/i.test(value)
    ? rejectPlaceholder(value)
    : null
}

function extractAssignedKey([, , , quoted, unquoted = '']: RegExpExecArray): string | null {
  const value = quoted ?? unquoted.replace(/[.)}\]]{1,4}$/, '')
  const isCode = quoted ? /\s/.test(value) : CODE_EXPRESSION.test(unquoted) && !value.startsWith('/')
  const isIdentifier =
    /^<\|.*\|>$|^[a-z]{2,}(?:[-_][a-z]{2,}){2,}[-_]v\d$|^[a-z]{3,}\d{0,3}(?:[A-Z][a-z]{2,}){2,}\d?$/.test(value)
  return value.length >= 12 && hasLettersAndDigits(value) && !isCode && !isIdentifier ? rejectPlaceholder(value) : null
}

/** For ambiguous keywords: requires at least 6 characters, with both letters and digits. */
function extractProbablePassword([match, rawValue = '']: RegExpExecArray): string | null {
  // Exclude test runner output such as `PASS: test_utf8`.
  if (match.startsWith('PASS:')) return null
  const value = rawValue.replace(/[.)}\]]{1,4}$/, '')
  const isProbable =
    value.length >= 6 && hasLettersAndDigits(value) && /[A-Za-z]{3}|[!@#$%^&*]/.test(value) && !/[=[(]/.test(value)
  return isProbable && !CODE_EXPRESSION.test(value) && !TYPE_OR_STATE.test(value) ? rejectPlaceholder(value) : null
}

/** For ambiguous keywords: requires a random-looking segment of at least 12 characters. */
function extractProbableKey([, value = '']: RegExpExecArray): string | null {
  const isRandomSegment = (segment: string): boolean =>
    segment.length >= 12 && (segment.match(/\d[A-Za-z]/g) ?? []).length >= 2
  return value.split(/[-_.]/).some(isRandomSegment) ? rejectPlaceholder(value) : null
}

/** Ordered most specific first, because the first detector that matches a value sets its `kind`. */
export const SECRET_DETECTORS: Detector[] = [
  {
    kind: 'api_key',
    pattern: new RegExp(`(?<![A-Za-z\\d])(?:${API_KEY_PATTERNS.map(({ source }) => source).join('|')})`, 'g'),
    extractValue: ([key]) => (hasRandomSegment(key) && !/x{8}|example/i.test(key) ? key : null),
  },
  {
    kind: 'private_key',
    pattern: /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-\d/g,
    // Keys of the same type share a prefix, so up to 4 lines are used to identify one.
    extractValue: ({ 0: header, input, index }) =>
      input
        .slice(index + header.length, index + header.length + 700)
        .split('-----', 1)[0]
        ?.match(/[A-Za-z\d+/]{40,}/g)
        ?.slice(0, 4)
        .join('') ?? null,
  },
  {
    kind: 'token',
    pattern: /\beyJ[\w-]{8,2000}(?:\.[\w-]{8,8000}(?:\.[\w-]{0,2000})?)?/g,
    extractValue: ([token]) => (token.includes('.') ? token : null),
  },
  {
    kind: 'token',
    pattern: /\b(?:Bearer|Authorization["']?: {0,4}["']?(?:Basic|Token)) {1,4}([\w.~+/=-]{12,2000})/gi,
    extractValue: ([, token = '']) =>
      hasRandomSegment(token) && /[\d=]/.test(token) ? rejectPlaceholder(token) : null,
  },
  {
    kind: 'password',
    pattern: /:\/\/([^\s:/@"']{0,100}):([^\s/"']{1,200})@(?=[\w[])(localhost\b|127\.0\.0\.1\b)?/g,
    // Exclude documentation defaults such as `postgres:postgres@localhost`.
    extractValue: ([, user, password, loopbackHost]) =>
      loopbackHost && user === password ? null : rejectPlaceholder(password),
  },
  {
    kind: 'password',
    pattern:
      /(?:--password |<password>|\blogin \S{1,60}\s{1,8}password |sshpass -p ?|\bmysql\w{0,5} [^\n]{0,80}?(?<= )-p|\bcurl [^\n:]{0,60}-u ["']?[\w.@-]{1,60}:)["']?([^\s"'<-][^\s"'<]{3,199})/g,
    extractValue: ([, password = '']) => (/[^A-Za-z_-]/.test(password) ? rejectPlaceholder(password) : null),
  },
  {
    kind: 'password',
    pattern: createAssignmentPattern('pass(?:word|wd|phrase|wort)|[_.]pass|pwd|비밀번호|密码'),
    extractValue: extractAssignedPassword,
  },
  {
    kind: 'api_key',
    pattern: createAssignmentPattern('(?:api|access|secret|private|account|auth)[_ -]?key|secret|token'),
    extractValue: extractAssignedKey,
  },
  {
    kind: 'password',
    pattern:
      /(?:\bpassword(?:'s| to)? |(?<![a-z] )\b(?:pass|pw)["']? ?[:=] ?|\b(?:my|the|and) (?:pass|pw)(?::| is)? |\brequirepass |\bredis-cli [^\n]{0,60}?(?<= )-a |\blogin [^\n]{0,60}?(?<= )-p |\bauth ?= ?\(["'][^\s"']{1,60}["'], ?(?=["']))["']?([^\s"'`,;<-][^\s"'`,;]{5,199})/gi,
    extractValue: extractProbablePassword,
  },
  {
    kind: 'password',
    // SQL password clauses, and password hashes from /etc/shadow and .htpasswd.
    pattern:
      /\b(?:with (?:encrypted )?password|identified by) '([^'\r\n]{4,200})'|:(\$(?:[156y]|2[aby]|apr1)\$[\w$./=]{20,200})/gi,
    extractValue: ([, password, hash]) => hash ?? rejectPlaceholder(password),
  },
  {
    kind: 'api_key',
    pattern:
      /(?:(?<!PUBLIC|GPG|CACHE|HOST)_KEY(?:_BASE)?["']?\]? ?[:=] ?|\b(?:[Kk]ey is:?|(?:api|API)[ -][Kk]ey|token|wandb login|client-key-data:|"?auth":) |\b(?:session(?:_?id)?|(?:J|PHP)SESS(?:ION)?ID|sig|Signature)=)["'`]?([\w+/%.-]{16,300})/g,
    extractValue: extractProbableKey,
  },
]
