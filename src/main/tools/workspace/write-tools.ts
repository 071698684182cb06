import { isUtf8 } from 'node:buffer'
import { access, constants, mkdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import { createTwoFilesPatch, FILE_HEADERS_ONLY, formatPatch } from 'diff'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import type { ToolResult } from '../../../shared/chat/tools.ts'
import { truncateText } from '../../util/text.ts'
import { defineTool } from '../define-tool.ts'
import { type PreparedCall, type Tool, ToolError, type ToolExecutionContext } from '../tool.ts'
import { createNotFoundError, normalizeLineEndings, readWorkspaceFile } from './files.ts'
import { resolveWorkspacePath, type WorkspacePath } from './paths.ts'
import { matchLineEndings, replaceText } from './replace-text.ts'

const MAX_FILE_MB = 10
/** Computing a minimal diff is quadratic in the edit distance. Above this limit, the diff replaces all lines. */
const MAX_DIFF_EDITS = 1000
const BOM = '\uFEFF'

interface FileChange {
  tool: 'write' | 'edit'
  args: { path: string }
  /** Returns the new file content. `before` is null for a new file. Neither string includes a BOM. */
  transformText(before: string | null, resolvedPath: WorkspacePath): string
}

function createDiff(name: string, before: string | null, after: string): string {
  const [oldFileName, newFileName] = [before === null ? '/dev/null' : `a/${name}`, `b/${name}`]
  const [oldText, newText] = [normalizeLineEndings(before ?? ''), normalizeLineEndings(after)]
  const options = { context: 3, maxEditLength: MAX_DIFF_EDITS, headerOptions: FILE_HEADERS_ONLY }
  const minimalDiff = createTwoFilesPatch(oldFileName, newFileName, oldText, newText, undefined, undefined, options)
  if (minimalDiff !== undefined) return minimalDiff
  const prefixLines = (prefix: string, text: string): string[] =>
    text
      ? text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => prefix + line)
      : []
  const [removedLines, addedLines] = [prefixLines('-', oldText), prefixLines('+', newText)]
  const hunk = {
    oldStart: 1,
    oldLines: removedLines.length,
    newStart: 1,
    newLines: addedLines.length,
    lines: removedLines.concat(addedLines),
  }
  const patch = { oldFileName, newFileName, oldHeader: undefined, newHeader: undefined, hunks: [hunk] }
  return formatPatch(patch, FILE_HEADERS_ONLY)
}

async function prepareChange(
  change: FileChange,
  context: ToolExecutionContext,
  dataDirectory: string,
): Promise<PreparedCall> {
  const { tool, args } = change
  const resolvedPath = await resolveWorkspacePath(args.path, context, dataDirectory)
  const { realPath, displayPath } = resolvedPath
  const bytes = await readWorkspaceFile(resolvedPath, MAX_FILE_MB)
  if (bytes && (!isUtf8(bytes) || bytes.includes(0))) {
    throw new ToolError(`${displayPath} is not UTF-8 text, and changing it here would damage it. Use bash.`)
  }
  if (bytes) {
    // Check write permission explicitly, because an atomic rename bypasses the target file's mode.
    await access(realPath, constants.W_OK).catch(() => {
      throw new ToolError(`${displayPath} is read-only.`)
    })
  }
  const bom = bytes?.toString('utf8', 0, 3) === BOM ? BOM : ''
  const before = bytes?.toString().slice(bom.length) ?? null
  const after = change.transformText(before, resolvedPath)
  const baseResult = { class: tool, outcome: 'ok', path: realPath } as const
  if (after === before) {
    return {
      approval: null,
      run: async () => ({ ...baseResult, content: 'The file already has this text. Nothing changed.' }),
    }
  }
  const diff = createDiff(displayPath, before, after)

  async function applyChange(): Promise<ToolResult> {
    const currentPath = await resolveWorkspacePath(args.path, context, dataDirectory)
    const currentBytes = await readWorkspaceFile(currentPath, MAX_FILE_MB)
    if (
      currentPath.realPath !== realPath ||
      !(bytes && currentBytes ? bytes.equals(currentBytes) : bytes === currentBytes)
    ) {
      throw new ToolError(
        `${displayPath} changed while this call waited, so nothing was written. Read it and try again.`,
      )
    }
    if (context.signal.aborted) return { class: tool, outcome: 'stopped', content: 'Stopped. Nothing was written.' }
    await mkdir(dirname(realPath), { recursive: true })
    await writeFileAtomic(realPath, bom + after)
    return {
      ...baseResult,
      diff,
      content: truncateText(`${bytes ? 'Changed' : 'Created'} ${displayPath}.`, context.outputLimit),
    }
  }
  return { approval: { tool, args, diff }, run: applyChange }
}

export function createWriteTool(dataDirectory: string): Tool {
  return defineTool({
    name: 'write',
    description: 'Create a file in the workspace, or replace all of its text.',
    class: 'write',
    readOnly: false,
    schema: z.object({
      path: z.string().min(1),
      content: z
        .string()
        .max(MAX_FILE_MB * 2 ** 20)
        .meta({ maxLength: undefined }),
    }),
    prepareCall(args, context) {
      const transformText = (before: string | null): string => matchLineEndings(before ?? '', args.content)
      return prepareChange({ tool: 'write', args, transformText }, context, dataDirectory)
    },
  })
}

export function createEditTool(dataDirectory: string): Tool {
  return defineTool({
    name: 'edit',
    description: 'Replace exact text in a file. old_string must match once, unless replace_all is true.',
    class: 'edit',
    readOnly: false,
    schema: z.object({
      path: z.string().min(1),
      old_string: z.string().min(1, 'must not be empty; create a file with write'),
      new_string: z.string(),
      replace_all: z.boolean().optional(),
    }),
    prepareCall(args, context) {
      const transformText = (before: string | null, resolvedPath: WorkspacePath): string => {
        if (before === null) throw createNotFoundError(resolvedPath)
        return replaceText(before, args.old_string, args.new_string, args.replace_all ?? false)
      }
      return prepareChange({ tool: 'edit', args, transformText }, context, dataDirectory)
    },
  })
}
