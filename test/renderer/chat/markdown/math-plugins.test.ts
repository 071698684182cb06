import remarkParse from 'remark-parse'
import { unified } from 'unified'
import { visit } from 'unist-util-visit'
import { expect, test } from 'vitest'
import { mathPlugins } from '../../../../src/renderer/chat/markdown/math-plugins.ts'

test.each([
  ['So $x^2$ grows', ['x^2']],
  ['$a_1 * b_2$, the $n$th, $$y$$', ['a_1 * b_2', 'n', 'y']],
  ['$5 buys $x$', ['x']],
  ['$5 and $10', []],
  ['$5-$10', []],
  ['$HOME and $PATH, $HOME/$USER', []],
  ['`$x$` costs $5 or `a$`', []],
  ['```\n$x$\n```', []],
  ['\\$x\\$', []],
])('parses %j into the inline formulas %j', (text, expected) => {
  const formulas = []
  const tree = unified().use(remarkParse).use(mathPlugins.math.remarkPlugin).parse(text)
  visit(tree, 'inlineMath', (node) => void formulas.push(node.value))
  expect(formulas).toEqual(expected)
})
