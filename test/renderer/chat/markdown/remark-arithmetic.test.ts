import remarkParse from 'remark-parse'
import { unified } from 'unified'
import { expect, test } from 'vitest'
import { remarkArithmetic } from '../../../../src/renderer/chat/markdown/remark-arithmetic.ts'

const processor = unified().use(remarkParse).use(remarkArithmetic)
const serializeNode = (node) => {
  const inner = node.value ?? node.children.map(serializeNode).join('')
  return node.type === 'emphasis' || node.type === 'strong' ? `<${inner}>` : inner
}
const renderMarkdown = (text) => serializeNode(processor.runSync(processor.parse(text), text))

test.each(['2*3*4', '2*3 + 4*5', 'a*b*c*d*e', '2**3 + 4**2', '(a+b)*(c+d)*(e)'])(
  'preserves the asterisks in %s',
  (text) => {
    expect(renderMarkdown(text)).toBe(text)
  },
)

test.each([
  ['*one* and **two**', '<one> and <two>'],
  ['**S**ingle, book**s**', '<S>ingle, book<s>'],
  ['很**重要**的', '很<重要>的'],
  ['**2*3*4**', '<2*3*4>'],
])('parses %s as emphasis', (text, expected) => {
  expect(renderMarkdown(text)).toBe(expected)
})
