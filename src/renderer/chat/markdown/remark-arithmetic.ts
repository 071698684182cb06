import type { PhrasingContent, Root } from 'mdast'
import { visit } from 'unist-util-visit'

const LEFT_OPERAND_PATTERN = /[A-Za-z\d)]/
const RIGHT_OPERAND_PATTERN = /[A-Za-z\d(]/

/**
 * Remark plugin that restores delimiters between operands as text. Markdown otherwise parses `2*3*4` as emphasis and
 * `1~2 or 3~4` as strikethrough.
 */
export function remarkArithmetic(): (tree: Root, file: unknown) => void {
  return (tree, file) => {
    const source = String(file)
    visit(tree, ['emphasis', 'strong', 'delete'] as const, (node, index, parent) => {
      const { start, end } = node.position ?? {}
      const contentOffset = node.children[0]?.position?.start.offset
      if (start?.offset === undefined || end?.offset === undefined || index === undefined || !parent) return
      const delimiter = source.slice(start.offset, contentOffset)
      const isBetweenOperands =
        LEFT_OPERAND_PATTERN.test(source.charAt(start.offset - 1)) &&
        RIGHT_OPERAND_PATTERN.test(source.charAt(end.offset))
      // A single tilde denotes a range or an approximation in any position.
      if (!isBetweenOperands && delimiter !== '~') return
      const createDelimiterNode = (): PhrasingContent => ({ type: 'text', value: delimiter })
      parent.children.splice(index, 1, createDelimiterNode(), ...node.children, createDelimiterNode())
    })
  }
}
