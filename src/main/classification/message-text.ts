import { hash } from 'node:crypto'
import { stripVTControlCharacters } from 'node:util'

/** Strips terminal control sequences and applies NFKC, so pasted and typed text are routed identically. */
export function normalizeMessageText(rawText: string): string {
  return stripVTControlCharacters(rawText).normalize('NFKC')
}

/** Returns a hash of `text` that ignores case and whitespace differences. */
export function computeTextDigest(text: string): string {
  return hash('sha256', text.toLowerCase().replace(/\s+/g, ' ').trim()).slice(0, 32)
}
