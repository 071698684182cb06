import { hash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import type { RE2JS } from 're2js'
import type { Finding, FindingKind } from '../../shared/privacy/findings.ts'
import { compilePattern } from '../../shared/privacy/patterns.ts'
import type { ChatRequest } from '../llm/chat-types.ts'
import { PERSONAL_DATA_DETECTORS } from './detectors/personal-data.ts'
import { SECRET_DETECTORS } from './detectors/secrets.ts'
import { normalizeForScanning } from './normalize-text.ts'

const DETECTORS = [...SECRET_DETECTORS, ...PERSONAL_DATA_DETECTORS]
/** Limit per text. One additional finding represents all further values. */
const MAX_FINDINGS = 500
/**
 * In characters. Each search for a user pattern may scan the full text, so the match limit is this budget divided by
 * the text length.
 */
const PATTERN_SCAN_BUDGET = 10_000_000
/** Several times the largest context window, so that agent steps don't rescan their history. */
const MAX_CACHE_CHARACTERS = 32_000_000

export const SCAN_FAILURE_FINDING: Finding = { id: 'unscreened', kind: 'unscreened', preview: '' }

function computeDigest(text: string): string {
  return hash('sha256', text).slice(0, 16)
}

/** Reveals at most 4 characters of `value`, and none of a password or national ID. */
function createMaskedPreview(kind: FindingKind, value: string): string {
  if (kind === 'email') return `${value[0]}•••@${value[value.indexOf('@') + 1]}•••`
  if (kind === 'card' || kind === 'iban') return `••••${value.slice(-4)}`
  if (kind === 'phone') return `••••${value.slice(-2)}`
  const visibleLength = kind === 'pattern' ? value.length >= 6 && 2 : kind === 'api_key' && value.length >= 20 && 4
  return visibleLength ? `${value.slice(0, visibleLength)}••••` : '••••'
}

export function getRequestTexts({ messages, tools, schema, stop, extras }: ChatRequest): string[] {
  const messageTexts = messages.flatMap((message) => [
    message.content,
    ...(message.role === 'assistant' && message.reasoning ? [message.reasoning] : []),
    ...(message.role === 'assistant' ? (message.toolCalls ?? []).map((call) => call.arguments) : []),
  ])
  return [...messageTexts, JSON.stringify([tools, schema, stop, extras])]
}

/** Detects sensitive values with the built-in detectors and the user's `patterns`. */
export class SensitiveDataScanner {
  /** Digest of all detector and user patterns, for invalidating stored results. */
  readonly version: string
  readonly #patterns: { prefix: string; regex: RE2JS }[]
  readonly #cache = new LRUCache<string, Finding[]>({
    maxSize: MAX_CACHE_CHARACTERS,
    sizeCalculation: (_, text) => text.length + 200,
  })

  constructor(patterns: readonly string[]) {
    this.version = computeDigest(JSON.stringify([DETECTORS.map(({ pattern }) => pattern.source), patterns]))
    this.#patterns = patterns.map((source) => ({ prefix: `${computeDigest(source)}:`, regex: compilePattern(source) }))
  }

  /** Returns one finding per distinct value in `texts`. Results are cached per text. */
  scanTexts(texts: Iterable<string>): Finding[] {
    const findings = new Map<string, Finding>()
    for (const text of texts) {
      const cached = this.#cache.get(text)
      const textFindings = cached ?? this.#scanText(text)
      if (!cached) this.#cache.set(text, textFindings)
      for (const finding of textFindings) findings.set(finding.id, finding)
    }
    return [...findings.values()]
  }

  /** Returns false for a finding whose user pattern has been removed. */
  isFindingActive({ kind, id }: Finding): boolean {
    return kind !== 'pattern' || this.#patterns.some(({ prefix }) => id.startsWith(prefix))
  }

  #scanText(raw: string): Finding[] {
    const text = normalizeForScanning(raw)
    const findings = new Map<string, Finding>()
    const addFinding = (kind: FindingKind, value: string, prefix = ''): void => {
      const key = prefix + value
      if (!findings.has(key))
        findings.set(key, { id: prefix + computeDigest(value), kind, preview: createMaskedPreview(kind, value) })
    }
    for (const { kind, pattern, extractValue } of DETECTORS) {
      // Test first: `matchAll` clones the regex, which costs more than searching a short text.
      if (text.search(pattern) < 0) continue
      for (const match of text.matchAll(pattern)) {
        const matchedValue = extractValue ? extractValue(match) : match[0]
        if (matchedValue !== null) addFinding(kind, matchedValue)
        if (findings.size < MAX_FINDINGS) continue
        addFinding('more', raw)
        return [...findings.values()]
      }
    }
    for (const { prefix, regex } of this.#patterns) {
      // Also scan `raw`, because a user pattern may match backslashes that `normalizeForScanning` removes.
      for (const variant of new Set([text, raw])) {
        if (!regex.test(variant)) continue
        const matcher = regex.matcher(variant)
        let remainingCount = Math.min(MAX_FINDINGS, Math.ceil(PATTERN_SCAN_BUDGET / variant.length))
        for (; remainingCount > 0 && matcher.find(); remainingCount--)
          addFinding('pattern', (matcher.group() ?? '').toLowerCase(), prefix)
        if (remainingCount === 0) addFinding('pattern', raw, prefix)
      }
    }
    return [...findings.values()]
  }
}
