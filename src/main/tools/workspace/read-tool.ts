import { isUtf8 } from 'node:buffer'
import { extname } from 'node:path'
import { z } from 'zod'
import type { ToolResult } from '../../../shared/chat/tools.ts'
import { truncateText } from '../../util/text.ts'
import { defineTool } from '../define-tool.ts'
import { type Tool, ToolError } from '../tool.ts'
import { createNotFoundError, normalizeLineEndings, readWorkspaceFile } from './files.ts'
import { resolveWorkspacePath } from './paths.ts'

const MAX_TEXT_MB = 64
const MAX_IMAGE_MB = 10
const RESERVED_NOTE_LENGTH = 160
const IMAGE_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
}

/** Returns up to `limit` complete lines starting at `firstLine` (1-based), within `maxLength` characters. */
function paginateLines(
  text: string,
  firstLine: number,
  limit: number,
  maxLength: number,
): Pick<ToolResult, 'content' | 'truncated'> {
  let [lineCount, lastLine, start, end] = [0, 0, 0, 0]
  for (let index = 0; index < text.length;) {
    const next = text.indexOf('\n', index) + 1 || text.length
    lineCount++
    if (lineCount === firstLine) start = index
    if (
      lineCount === firstLine ||
      (lineCount > firstLine && lineCount < firstLine + limit && next - start <= maxLength)
    )
      [lastLine, end] = [lineCount, next]
    index = next
  }
  if (lineCount === 0) return { content: '[The file is empty.]' }
  if (firstLine > lineCount) throw new ToolError(`The file has only ${lineCount} lines. Use a smaller offset.`)
  const hint =
    lastLine < lineCount
      ? `\n[Lines ${firstLine}-${lastLine} of ${lineCount}. Read on with offset ${lastLine + 1}.]`
      : ''
  const truncated = end - start > maxLength || lastLine < Math.min(lineCount, firstLine + limit - 1)
  return { content: truncateText(text.slice(start, end), maxLength) + hint, ...(truncated && { truncated }) }
}

export function createReadTool(dataDirectory: string): Tool {
  return defineTool({
    name: 'read',
    description: 'Read a text file or an image in the workspace.',
    class: 'read',
    readOnly: true,
    schema: z.object({
      path: z.string().min(1),
      offset: z.int().min(0).optional().describe('First line, from 1'),
      limit: z.int().min(0).optional().describe('Number of lines'),
    }),
    async prepareCall({ path, offset, limit }, context) {
      await resolveWorkspacePath(path, context, dataDirectory)
      async function readContent(): Promise<ToolResult> {
        const resolvedPath = await resolveWorkspacePath(path, context, dataDirectory)
        const mediaType = IMAGE_TYPES[extname(resolvedPath.realPath).toLowerCase()]
        const bytes = await readWorkspaceFile(resolvedPath, mediaType ? MAX_IMAGE_MB : MAX_TEXT_MB)
        if (!bytes) throw createNotFoundError(resolvedPath)
        const baseResult = { class: 'read', outcome: 'ok', path: resolvedPath.realPath } as const
        if (mediaType && !isUtf8(bytes)) {
          return {
            ...baseResult,
            content: `Image ${resolvedPath.displayPath}`,
            images: [{ mediaType, base64: bytes.toString('base64') }],
          }
        }
        if (bytes.includes(0))
          throw new ToolError(`${resolvedPath.displayPath} is binary or UTF-16, not UTF-8 text. Try bash.`)
        const text = normalizeLineEndings(new TextDecoder().decode(bytes))
        const page = paginateLines(text, offset || 1, limit || Infinity, context.outputLimit - RESERVED_NOTE_LENGTH)
        const warning = isUtf8(bytes) ? '' : '\n[Not UTF-8: unreadable bytes appear as \uFFFD.]'
        return { ...baseResult, ...page, content: page.content + warning }
      }
      return { approval: null, run: readContent }
    },
  })
}
