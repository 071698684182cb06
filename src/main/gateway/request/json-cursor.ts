import { isUtf8 } from 'node:buffer'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { GatewayError } from '../apis/api-adapter.ts'

const [QUOTE, BACKSLASH, COLON, COMMA] = [0x22, 0x5c, 0x3a, 0x2c]
/** Far above realistic schema depth, and low enough to avoid a stack overflow. */
const MAX_DEPTH = 200
/** Far above realistic history size. Bounds parsing cost, which is high per value relative to its byte length. */
const MAX_VALUES = 2_000_000

/** The byte range of one JSON value. `end` is exclusive. */
export interface JsonSpan {
  start: number
  end: number
  /** Number of object keys in the source text, at any depth, including duplicates. */
  keyCount: number
}

function isWhitespace(byte: number | undefined): boolean {
  return byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09
}

function isOpeningBracket(byte: number | undefined): boolean {
  return byte === 0x7b || byte === 0x5b
}

function isClosingBracket(byte: number | undefined): boolean {
  return byte === 0x7d || byte === 0x5d
}

function createInvalidJsonError(reason: string): GatewayError {
  return new GatewayError('bad_request', `The request body is not valid JSON: ${reason}.`)
}

/** Locates JSON value boundaries in a buffer, so each value can be parsed separately or skipped when cached. */
export class JsonCursor {
  readonly bytes: Buffer
  #offset: number
  #valueCount = 0

  constructor(bytes: Buffer) {
    this.bytes = bytes
    this.#offset = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0
  }

  /** Consumes `character` if it is the next non-whitespace byte, and returns whether it was. */
  consumeCharacter(character: string): boolean {
    const isMatch = this.bytes[this.#skipWhitespace()] === character.charCodeAt(0)
    if (isMatch) this.#offset++
    return isMatch
  }

  expectCharacter(character: string): void {
    if (!this.consumeCharacter(character))
      throw createInvalidJsonError(`expected "${character}" at byte ${this.#offset}`)
  }

  expectEnd(): void {
    if (this.#skipWhitespace() < this.bytes.length)
      throw createInvalidJsonError(`unexpected trailing data at byte ${this.#offset}`)
  }

  /** Calls `onMember` for each member of the object or array whose opening bracket was just consumed. */
  forEachMember(closingBracket: string, onMember: () => void): void {
    if (this.consumeCharacter(closingBracket)) return
    do onMember()
    while (this.consumeCharacter(','))
    this.expectCharacter(closingBracket)
  }

  /**
   * Consumes the next value if it is byte-identical to the object, array or string at the given span of `otherBytes`.
   */
  consumeIfEqual(otherBytes: Buffer, { start, end, keyCount }: JsonSpan): JsonSpan | null {
    const from = this.#skipWhitespace()
    const to = from + end - start
    const isDelimited = isOpeningBracket(otherBytes[start]) || otherBytes[start] === QUOTE
    if (!isDelimited || to > this.bytes.length || this.bytes.compare(otherBytes, start, end, from, to) !== 0)
      return null
    this.#offset = to
    return { start: from, end: to, keyCount }
  }

  /** Returns the span of the next value without validating it; `parseSpan` validates. */
  skipValue(): JsonSpan {
    const { bytes } = this
    const start = this.#skipWhitespace()
    let [offset, depth, keyCount] = [start, 0, 0]
    for (; offset < bytes.length; offset++) {
      const byte = bytes[offset]
      if (depth === 0 && (byte === COMMA || byte === COLON || isClosingBracket(byte) || isWhitespace(byte))) break
      if (byte === QUOTE) {
        for (offset++; offset < bytes.length && bytes[offset] !== QUOTE; offset++)
          if (bytes[offset] === BACKSLASH) offset++
      } else if (byte === COLON) keyCount++
      else if (byte === COMMA) this.#valueCount++
      else if (isClosingBracket(byte)) depth--
      else if (isOpeningBracket(byte) && ++depth > MAX_DEPTH)
        throw createInvalidJsonError(`the nesting depth exceeds ${MAX_DEPTH} at byte ${offset}`)
    }
    if (this.#valueCount > MAX_VALUES)
      throw new GatewayError('too_large', `The request body exceeds the limit of ${MAX_VALUES} JSON values.`)
    this.#offset = Math.min(offset, bytes.length)
    return { start, end: this.#offset, keyCount }
  }

  readKey(): string {
    const span = this.skipValue()
    const rawKey = this.bytes.toString('latin1', span.start, span.end)
    const key = /^"\w*"$/.test(rawKey) ? rawKey.slice(1, -1) : this.parseSpan(span)
    if (typeof key !== 'string') throw createInvalidJsonError(`expected a quoted key at byte ${span.start}`)
    return key
  }

  parseSpan({ start, end }: JsonSpan): unknown {
    const bytes = this.bytes.subarray(start, end)
    if (!isUtf8(bytes)) throw createInvalidJsonError(`the value at byte ${start} is not UTF-8`)
    try {
      return JSON.parse(bytes.toString())
    } catch (error) {
      throw createInvalidJsonError(`${getErrorMessage(error)}, in the value at byte ${start}`)
    }
  }

  #skipWhitespace(): number {
    while (isWhitespace(this.bytes[this.#offset])) this.#offset++
    return this.#offset
  }
}
