import { hash } from 'node:crypto'
import type { Finding } from '../../../shared/privacy/findings.ts'
import type { ChatMessage } from '../../llm/chat-types.ts'
import { measureRequest, type RequestSize, sumRequestSizes } from '../../llm/token-estimates.ts'
import type { PrivacyPolicy } from '../../privacy/privacy-policy.ts'
import { type ApiAdapter, GatewayError, type RequestHead } from '../apis/api-adapter.ts'
import { extractJsonTexts } from './extract-texts.ts'
import { JsonCursor, type JsonSpan } from './json-cursor.ts'

/** Some servers interpret these fields as an alternative model, URL or file. */
const REDIRECT_FIELDS = new Set(['models', 'fallbacks', 'api_base', 'base_url', 'adapters', 'draft_model'])
/** Far above normal use. Bounds memory, because each entry costs more to store than its serialized size. */
const MAX_ITEMS = 100_000
const MAX_FIELDS = 1000

interface ParsedField {
  value: unknown
  findings: Finding[]
}

interface HistoryItem {
  messages: ChatMessage[]
  findings: Finding[]
  size: RequestSize
  /** Computed lazily. */
  firstMessageHash?: string
}

interface Spanned<Parsed> {
  span: JsonSpan
  parsed: Parsed
}

/** A parsed request. Parsed fields and items are shared with cached bodies that contain identical bytes. */
export interface RequestBody {
  bytes: Buffer
  /** All top-level fields except the history. */
  fields: Map<string, Spanned<ParsedField>>
  items: Spanned<HistoryItem>[]
  head: RequestHead
  headSize: RequestSize
  /** Hash of the first non-system message, which stays constant as a conversation grows. */
  firstMessageHash: string
  /** The `SensitiveDataScanner.version` that produced the findings. */
  scannerVersion: string
}

interface ParseBodyOptions {
  adapter: ApiAdapter
  privacyPolicy: Pick<PrivacyPolicy, 'scanner' | 'scanTexts'>
  /** The most recent body, which may share a prefix with this one. */
  latestBody?: RequestBody | undefined
  /** Returns cached bodies with this `firstMessageHash`, newest first. */
  getCachedBodies(firstMessageHash: string): RequestBody[]
}

function validateKey(key: string, historyKey: string, seenKeys: Set<string>): void {
  // Some servers match keys case-insensitively.
  const lowercaseKey = key.toUpperCase().toLowerCase()
  const isCaseVariant = lowercaseKey !== key && (lowercaseKey === 'model' || lowercaseKey === historyKey)
  if (seenKeys.has(lowercaseKey) || isCaseVariant)
    throw new GatewayError(
      'bad_request',
      `Field "${key}" is a duplicate or case variant of "${lowercaseKey}". Send it once, in lowercase.`,
    )
  if (REDIRECT_FIELDS.has(lowercaseKey))
    throw new GatewayError(
      'bad_request',
      `Field "${key}" is not supported, because only "model" may select the upstream model.`,
    )
  if (seenKeys.add(lowercaseKey).size > MAX_FIELDS)
    throw new GatewayError('too_large', `The request body exceeds the limit of ${MAX_FIELDS} top-level fields.`)
}

/**
 * Parses `bytes`. Values that are byte-identical to a cached body's at the same key or index reuse its parsed form,
 * findings and size.
 */
export function parseRequestBody(
  bytes: Buffer,
  { adapter, privacyPolicy, latestBody, getCachedBodies }: ParseBodyOptions,
): RequestBody {
  const { historyKey } = adapter
  const cursor = new JsonCursor(bytes)
  const scannerVersion = privacyPolicy.scanner.version
  const spans = new Map<string, JsonSpan>()
  const items: Spanned<HistoryItem>[] = []
  let firstMessageHash: string | undefined
  let cachedBodies = latestBody?.scannerVersion === scannerVersion ? [latestBody] : []

  function parseSpan(key: string, span: JsonSpan): { value: unknown; texts: string[] } {
    const value = cursor.parseSpan(span)
    const { texts, keyCount } = extractJsonTexts(key, value)
    // `JSON.parse` drops the first of two duplicate keys, whose value would then be forwarded unscanned.
    if (keyCount !== span.keyCount)
      throw new GatewayError('bad_request', `Field "${key}" contains an object with a duplicate key.`)
    return { value, texts }
  }

  // One scan is cheaper than several. The comma separator prevents a match from spanning two texts.
  const scanTexts = (texts: string[]): Finding[] => privacyPolicy.scanTexts([texts.join('\n,\n')])

  function findCachedItem(): Spanned<HistoryItem> | null {
    for (const body of cachedBodies) {
      const cached = body.items[items.length]
      const span = cached && cursor.consumeIfEqual(body.bytes, cached.span)
      if (span) return { span, parsed: cached.parsed }
    }
    return null
  }

  function parseNextItem(): Spanned<HistoryItem> {
    const span = cursor.skipValue()
    const { value, texts } = parseSpan(historyKey, span)
    const messages = adapter.parseItem(value)
    // Also scan text that `parseItem` decoded from base64 files.
    const scannedTexts = new Set(texts)
    const decoded = messages.map(({ content }) => content).filter((content) => !scannedTexts.has(content))
    return {
      span,
      parsed: { messages, findings: scanTexts([...texts, ...decoded]), size: measureRequest({ messages }) },
    }
  }

  function addItem(): void {
    const item = findCachedItem() ?? parseNextItem()
    if (items.push(item) > MAX_ITEMS)
      throw new GatewayError('too_large', `Field "${historyKey}" exceeds the limit of ${MAX_ITEMS} entries.`)
    const firstMessage = firstMessageHash === undefined && item.parsed.messages.find(({ role }) => role !== 'system')
    if (!firstMessage) return
    item.parsed.firstMessageHash ??= hash('sha1', firstMessage.content, 'base64')
    firstMessageHash = item.parsed.firstMessageHash
    cachedBodies = getCachedBodies(firstMessageHash).filter((body) => body.scannerVersion === scannerVersion)
  }

  function parseField(key: string, span: JsonSpan): ParsedField {
    for (const body of cachedBodies) {
      const cached = body.fields.get(key)
      if (cached && bytes.compare(body.bytes, cached.span.start, cached.span.end, span.start, span.end) === 0)
        return cached.parsed
    }
    const { value, texts } = parseSpan(key, span)
    return { value, findings: scanTexts(texts) }
  }

  const seenKeys = new Set<string>()
  cursor.expectCharacter('{')
  cursor.forEachMember('}', () => {
    const key = cursor.readKey()
    validateKey(key, historyKey, seenKeys)
    cursor.expectCharacter(':')
    if (key !== historyKey) {
      const [lastBody] = cachedBodies
      const cached = lastBody?.fields.get(key)
      spans.set(key, (lastBody && cached && cursor.consumeIfEqual(lastBody.bytes, cached.span)) || cursor.skipValue())
    } else if (cursor.consumeCharacter('[')) cursor.forEachMember(']', addItem)
    else addItem()
  })
  cursor.expectEnd()

  const fields = new Map([...spans].map(([key, span]) => [key, { span, parsed: parseField(key, span) }]))
  const matchingBody = cachedBodies.find(
    (body) =>
      body.fields.size === fields.size &&
      [...fields].every(([key, { parsed }]) => body.fields.get(key)?.parsed === parsed),
  )
  const head =
    matchingBody?.head ??
    adapter.parseHead(Object.fromEntries([...fields].map(([key, { parsed }]) => [key, parsed.value])))
  if (!items.some(({ parsed }) => parsed.messages.length > 0))
    throw new GatewayError(
      'bad_request',
      `Field "${historyKey}" must contain at least one supported message, but has none.`,
    )
  const headSize = matchingBody?.headSize ?? measureRequest({ ...head.options, messages: head.system })
  return { bytes, fields, items, head, headSize, firstMessageHash: firstMessageHash ?? '', scannerVersion }
}

export function getBodySize({ headSize, items }: RequestBody): RequestSize {
  return sumRequestSizes([headSize, ...items.map(({ parsed }) => parsed.size)])
}

export function getBodyFindings({ fields, items }: RequestBody): Finding[] {
  return [...fields.values(), ...items]
    .filter(({ parsed }) => parsed.findings.length > 0)
    .flatMap(({ parsed }) => parsed.findings)
}

export function getBodyMessages({ head, items }: RequestBody): ChatMessage[] {
  const messages = [...head.system]
  for (const { parsed } of items) for (const message of parsed.messages) messages.push(message)
  return messages
}
