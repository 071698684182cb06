/// <reference types="remark-parse" />
import './markdown.css'
import { Image } from 'lucide-react'
import { cjkFriendlyExtension } from 'micromark-extension-cjk-friendly'
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react'
import {
  type Components,
  defaultComponents,
  defaultRemarkPlugins,
  type PluginConfig,
  Streamdown,
} from 'streamdown/core'
import type { Processor } from 'unified'
import { useLazyModule } from '../../ui/use-lazy-module.ts'
import { CodeBlock } from './CodeBlock.tsx'
import { CodeBlocksContext, extractCodeBlocks } from './extract-code-blocks.ts'
import { remarkArithmetic } from './remark-arithmetic.ts'
import { createTableCellComponent } from './table-cell.tsx'

export interface MarkdownProps {
  text: string
  streaming: boolean
}

const loadMathPlugins = async (): Promise<PluginConfig> => (await import('./math-plugins.ts')).mathPlugins
const MATH_DELIMITER_PATTERN = /\$\$|\$[^\s$][^$\n]*\$|\\[([]/

/** Disables the HTML constructs, so that tags are parsed as text. */
const DISABLE_HTML_EXTENSION = { disable: { null: ['htmlFlow', 'htmlText'] } }

function registerSyntaxExtensions(this: Processor): void {
  const { micromarkExtensions = [] } = this.data()
  // CommonMark emphasis requires a space next to punctuation, which Chinese and Japanese text does not have.
  this.data('micromarkExtensions', [...micromarkExtensions, DISABLE_HTML_EXTENSION, cjkFriendlyExtension()])
}

const REMARK_PLUGINS = [...Object.values(defaultRemarkPlugins), registerSyntaxExtensions, remarkArithmetic]
const REHYPE_PLUGINS: [] = []
const REMEND_OPTIONS = { htmlTags: false, linkMode: 'text-only' } as const

/** Renders a link only for an http, https or mailto `href`, with the URL as its tooltip. */
function ExternalLink({ href, children }: { href?: string | undefined; children?: ReactNode }): ReactNode {
  if (!href || !/^(https?:\/\/|mailto:)/i.test(href)) return children
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  )
}

const COMPONENTS: Components = {
  // Replace Streamdown's default components with plain elements, which markdown.css styles.
  ...Object.fromEntries(Object.keys(defaultComponents).map((tag) => [tag, tag])),
  a: ({ href, children, ...props }) =>
    !('data-footnote-backref' in props) && <ExternalLink href={href}>{children}</ExternalLink>,
  // Render images as links: fetching `src` would leak any data that the model encoded in the URL.
  img: ({ src, alt }) => (
    <ExternalLink href={src}>
      <Image className="mr-1 inline align-[-2px]" />
      {alt || 'Image'}
    </ExternalLink>
  ),
  pre: ({ children }) => <CodeBlock>{children}</CodeBlock>,
  table: ({ children }) => (
    <div dir="auto" className="overflow-x-auto rounded-lg border">
      <table>{children}</table>
    </div>
  ),
  th: createTableCellComponent('th'),
  td: createTableCellComponent('td'),
  // `dir="auto"` aligns list markers and quote borders with the text direction.
  ul: ({ children }) => <ul dir="auto">{children}</ul>,
  ol: ({ start, children }) => (
    <ol dir="auto" start={start}>
      {children}
    </ol>
  ),
  blockquote: ({ children }) => <blockquote dir="auto">{children}</blockquote>,
}

function hasMarkdownSelection(): boolean {
  const selection = getSelection()
  return selection?.type === 'Range' && Boolean(selection.anchorNode?.parentElement?.closest('.markdown'))
}

export function MarkdownRenderer({ text, streaming: isReceiving }: MarkdownProps): ReactNode {
  // The end of streaming re-renders the entire reply. Defer it past the frame that renders the following rows.
  const streaming = useDeferredValue(isReceiving)
  // That re-render also clears the text selection, so stay in block mode if there is a selection when streaming ends.
  const [isBlockMode, setIsBlockMode] = useState(streaming)
  const [wasStreaming, setWasStreaming] = useState(streaming)
  if (streaming !== wasStreaming) {
    setWasStreaming(streaming)
    setIsBlockMode(streaming || hasMarkdownSelection())
  }
  // Strip a trailing partial code fence, which would briefly render as text or as the last line of a code block.
  const visibleText = streaming ? text.replace(/(^|\n) *(`{1,2}|~{1,2})$/, '') : text
  const { strippedText, codeBlocks } = useMemo(() => extractCodeBlocks(visibleText), [visibleText])
  const plugins = useLazyModule(loadMathPlugins, MATH_DELIMITER_PATTERN.test(strippedText))
  return (
    <CodeBlocksContext value={codeBlocks}>
      <Streamdown
        className="markdown"
        // Static mode parses the complete text without repairs, so a completed reply renders exactly as generated.
        mode={isBlockMode ? 'streaming' : 'static'}
        parseIncompleteMarkdown={streaming}
        isAnimating={streaming}
        remend={REMEND_OPTIONS}
        remarkPlugins={REMARK_PLUGINS}
        rehypePlugins={REHYPE_PLUGINS}
        components={COMPONENTS}
        plugins={plugins ?? undefined}
      >
        {strippedText}
      </Streamdown>
    </CodeBlocksContext>
  )
}
