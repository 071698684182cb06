import 'katex/dist/katex.min.css'
import type { Root } from 'mdast'
import { mathFromMarkdown } from 'mdast-util-math'
import { math } from 'micromark-extension-llm-math'
import rehypeKatex from 'rehype-katex'
import type { PluginConfig } from 'streamdown/core'
import type { Processor, Transformer } from 'unified'
import { visit } from 'unist-util-visit'
import { dollarMathExtension } from './dollar-math.ts'

/**
 * Uses `dollarMathExtension` for single dollar signs, because the library's rule parses prices and shell variables as
 * math.
 */
function registerMathSyntax(this: Processor): Transformer<Root> {
  const { micromarkExtensions = [], fromMarkdownExtensions = [] } = this.data()
  this.data('micromarkExtensions', [...micromarkExtensions, math({ singleDollarTextMath: false }), dollarMathExtension])
  this.data('fromMarkdownExtensions', [...fromMarkdownExtensions, mathFromMarkdown()])
  // The parser treats every single-line formula as inline. Use display mode for a `$$` or `\[` formula that is alone on
  // its line.
  return (tree, file) => {
    const source = String(file)
    visit(tree, 'inlineMath', (node) => {
      const { offset: start = 0, column = 1 } = node.position?.start ?? {}
      const isAtLineStart = source.slice(start - column + 1, start).trim() === ''
      const isAtLineEnd = /^[ \t]*(\r?\n|$)/.test(source.slice(node.position?.end.offset))
      if (isAtLineStart && isAtLineEnd && ['$$', '\\['].includes(source.slice(start, start + 2))) {
        node.data = { ...node.data, hProperties: { className: ['math-display'] } }
      }
    })
  }
}

export const mathPlugins: PluginConfig = {
  math: {
    name: 'katex',
    type: 'math',
    remarkPlugin: registerMathSyntax,
    rehypePlugin: [rehypeKatex, { errorColor: 'var(--color-soft)', strict: false, maxSize: 20 }],
  },
}
