import * as fc from 'fast-check'
import remarkParse from 'remark-parse'
import { unified } from 'unified'
import { visit } from 'unist-util-visit'
import { expect, test } from 'vitest'
import { extractCodeBlocks, restoreCodeBlocks } from '../../../../src/renderer/chat/markdown/extract-code-blocks.ts'

const LONG_CODE_LINE = `let a = "${'x'.repeat(1000)}"`

function parseNodes(text: string, codeBlocks: string[] = []) {
  const nodes: string[][] = []
  visit(unified().use(remarkParse).parse(text), (node) => {
    const value = 'value' in node ? node.value : ''
    nodes.push([node.type, node.type === 'code' ? restoreCodeBlocks(value, codeBlocks) : value])
  })
  return nodes
}

test('extracts a long code block before parsing, with or without a closing fence', () => {
  for (const suffix of ['', '\n', '\n```', '\n```\nAfter']) {
    const { strippedText, codeBlocks } = extractCodeBlocks(`Before\n\`\`\`ts\n${LONG_CODE_LINE}${suffix}`)
    expect(codeBlocks).toEqual([LONG_CODE_LINE])
    expect(strippedText.length).toBeLessThan(30)
  }
})

test('extracting and restoring code blocks preserves the parsed nodes', () => {
  const fences = ['```ts', '```', '````', '````md', '~~~', '~~~sh', '  ```', '  ```js', '- ```js', '> ```js', '``` a`b']
  const lineArbitrary = fc.constantFrom(...fences, LONG_CODE_LINE, LONG_CODE_LINE, '', '- item', 'words')
  fc.assert(
    fc.property(fc.array(lineArbitrary, { maxLength: 12, size: 'max' }), (lines) => {
      const text = lines.join('\n')
      const { strippedText, codeBlocks } = extractCodeBlocks(text)
      if (codeBlocks.length > 0) expect(parseNodes(strippedText, codeBlocks)).toEqual(parseNodes(text))
    }),
    { seed: 1, numRuns: 2000 },
  )
})
