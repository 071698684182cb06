import { createContext } from 'react'

/** In characters. Reparsing a shorter code block on every frame has negligible cost. */
const MIN_EXTRACTED_LENGTH = 1000
/** A Unicode noncharacter, reserved for internal use. */
const PLACEHOLDER_PREFIX = '\uFDD0'
const PLACEHOLDER_PATTERN = new RegExp(`${PLACEHOLDER_PREFIX}(\\d+)`, 'g')
const FENCE_PATTERN = /^( {0,3})(`{3,}|~{3,})(.*)$/gm

export const CodeBlocksContext = createContext<readonly string[]>([])

/**
 * Replaces each long fenced code block in `text` with a placeholder, so that a streaming block is not reparsed on every
 * frame. Extracts only unindented fences with a language, which open a code block in any context.
 */
export function extractCodeBlocks(text: string): { strippedText: string; codeBlocks: string[] } {
  const codeBlocks: string[] = []
  if (text.includes(PLACEHOLDER_PREFIX) || text.includes('\r')) return { strippedText: text, codeBlocks }
  let strippedText = ''
  let copiedOffset = 0
  let openBlock: { fence: string; startOffset: number; isExtractable: boolean } | undefined
  const closeBlock = (endOffset: number): void => {
    if (openBlock?.isExtractable && endOffset - openBlock.startOffset >= MIN_EXTRACTED_LENGTH) {
      strippedText += `${text.slice(copiedOffset, openBlock.startOffset)}${PLACEHOLDER_PREFIX}${codeBlocks.length}`
      codeBlocks.push(text.slice(openBlock.startOffset, endOffset))
      copiedOffset = endOffset
    }
    openBlock = undefined
  }
  for (const { 0: line, 1: indent, 2: fence = '', 3: info = '', index } of text.matchAll(FENCE_PATTERN)) {
    const isInfoEmpty = info.trim() === ''
    if (openBlock) {
      if (isInfoEmpty && fence.startsWith(openBlock.fence)) closeBlock(index - 1)
    } else if (!(fence.startsWith('`') && info.includes('`'))) {
      const isExtractable = indent === '' && !isInfoEmpty && info.trim() !== 'math'
      openBlock = { fence, startOffset: index + line.length + 1, isExtractable }
    }
  }
  closeBlock(text.replace(/\n$/, '').length)
  return { strippedText: strippedText + text.slice(copiedOffset), codeBlocks }
}

export function restoreCodeBlocks(code: string, codeBlocks: readonly string[]): string {
  return code.replace(PLACEHOLDER_PATTERN, (placeholder, index) => codeBlocks[index] ?? placeholder)
}
