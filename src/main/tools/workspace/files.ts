import { statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { ToolError } from '../tool.ts'
import type { WorkspacePath } from './paths.ts'

/**
 * Returns the file's content, or null if it does not exist. Throws `ToolError` if it is not a regular file or exceeds
 * `maxMegabytes`.
 */
export async function readWorkspaceFile(
  { realPath, displayPath }: WorkspacePath,
  maxMegabytes: number,
): Promise<Buffer | null> {
  const stats = statSync(realPath, { throwIfNoEntry: false })
  if (!stats) return null
  if (stats.isDirectory()) throw new ToolError(`${displayPath} is a folder. List its files with glob.`)
  if (!stats.isFile()) throw new ToolError(`${displayPath} is a pipe, socket or device, not a regular file.`)
  if (stats.size > maxMegabytes * 2 ** 20) {
    throw new ToolError(`${displayPath} is over this tool's limit of ${maxMegabytes} MB. Use grep or bash.`)
  }
  return readFile(realPath)
}

export function createNotFoundError({ displayPath }: WorkspacePath): ToolError {
  return new ToolError(`${displayPath} does not exist. Find the right path with glob.`)
}

export function normalizeLineEndings(text: string): string {
  return text.replaceAll('\r\n', '\n')
}
