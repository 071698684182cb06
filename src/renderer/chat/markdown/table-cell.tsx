import { Children, type ComponentProps, type ReactNode } from 'react'
import type { ExtraProps } from 'streamdown/core'

/** Upper bound of a cell's minimum width. The table scrolls horizontally if its columns do not fit at that width. */
const MIN_COLUMN_CHARACTERS = 22

/** Converts `<br>` to a newline, which Markdown table cells cannot contain. No other HTML tag is interpreted. */
function replaceBreakTags(children: ReactNode): ReactNode {
  return Children.map(children, (child) => (typeof child === 'string' ? child.replace(/<br ?\/?>/gi, '\n') : child))
}

export function createTableCellComponent(Tag: 'td' | 'th'): (props: ComponentProps<'td'> & ExtraProps) => ReactNode {
  return ({ node, style, children }) => {
    const sourceLength = (node?.position?.end.offset ?? 0) - (node?.position?.start.offset ?? 0)
    return (
      <Tag style={{ ...style, minWidth: `${Math.min(sourceLength, MIN_COLUMN_CHARACTERS) * 0.9}ch` }}>
        {replaceBreakTags(children)}
      </Tag>
    )
  }
}
