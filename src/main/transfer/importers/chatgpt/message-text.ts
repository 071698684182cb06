import { formatCodeBlock } from '../../code-block.ts'
import type { ChatGptMessage } from './export-schema.ts'

/**
 * Matches a citation or widget marker, delimited by private-use characters or legacy lenticular brackets, or an
 * unpaired delimiter.
 */
const MARKER = /\ue200[^\ue200\ue201]*\ue201|【[^【】†]*†[^【】]*】|[\ue200-\ue206]/g
const ENTITY = /^\ue200entity\ue202\["[^"]*",\s*"([^"]*)"/

function joinBlocks(blocks: (string | null | undefined | false)[]): string {
  return blocks.filter((block) => block && block.trim() !== '').join('\n\n')
}

/** Replaces each marker in `text` with its Markdown links or entity name, and removes unresolved markers. */
function resolveMarkers(text: string, { metadata }: ChatGptMessage): string {
  const references = new Map(metadata?.content_references?.map((reference) => [reference.matched_text, reference]))
  return text.replace(MARKER, (marker) => {
    const reference = references.get(marker)
    if (reference?.alt) return reference.alt
    const links = (reference ? (reference.items ?? [reference]) : []).flatMap(({ url, title, attribution }) => {
      const parsedUrl = URL.parse(url ?? '')
      if (!parsedUrl?.protocol.startsWith('http')) return []
      return `[${(attribution || title || parsedUrl.host).replace(/[\\[\]]/g, '\\$&')}](<${parsedUrl.href}>)`
    })
    return links.length > 0 ? `(${links.join(', ')})` : (ENTITY.exec(marker)?.[1] ?? '')
  })
}

function extractPartsText({ content }: ChatGptMessage, { includeText }: { includeText: boolean }): string {
  const parts = (content.parts ?? [content.text]).map((part) => {
    if (typeof part === 'object' && part?.content_type === 'image_asset_pointer') return '[Image not imported]'
    return includeText && (typeof part === 'string' ? part : part?.text)
  })
  return joinBlocks(parts)
}

/** Extracts the document or the replacement texts from the JSON arguments of a ChatGPT canvas tool call. */
function extractCanvasText(toolCallJson: string): string {
  try {
    const { content, updates = [{ replacement: content }] } = JSON.parse(toolCallJson)
    return joinBlocks(updates.map(({ replacement }: { replacement: string }) => formatCodeBlock(replacement)))
  } catch {
    return formatCodeBlock(toolCallJson)
  }
}

/**
 * Returns the text that ChatGPT displayed for `message`, or an empty string for system prompts, searches and memory
 * updates.
 */
export function extractVisibleText(message: ChatGptMessage): string {
  const { author, recipient, content, metadata } = message
  if (metadata?.is_visually_hidden_from_conversation) return ''
  const text = extractPartsText(message, { includeText: true })
  if (author.role === 'user') {
    return joinBlocks([
      text,
      ...(metadata?.attachments ?? []).map(({ name }) => name && `[File not imported: ${name}]`),
    ])
  }
  if (author.role === 'tool') {
    return content.content_type === 'execution_output'
      ? text && formatCodeBlock(text)
      : extractPartsText(message, { includeText: false })
  }
  if (author.role !== 'assistant' || text === '') return ''
  if (recipient === 'python') return formatCodeBlock(text, 'python')
  if (recipient?.startsWith('canmore.')) return extractCanvasText(text)
  if (recipient && recipient !== 'all') return ''
  if (content.content_type !== 'code') return resolveMarkers(text, message)
  return formatCodeBlock(text, content.language === 'unknown' ? '' : (content.language ?? ''))
}

export function extractReasoning({ content }: ChatGptMessage): string {
  return joinBlocks((content.thoughts ?? []).flatMap((thought) => [thought.summary, thought.content]))
}
