import { readlink, realpath } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { expandTilde } from '../../platform/data-paths.ts'
import { ToolError, type ToolExecutionContext } from '../tool.ts'

const MAX_SYMLINK_DEPTH = 40

export interface WorkspacePath {
  /** Absolute path with all symlinks resolved. */
  realPath: string
  /** Path relative to the workspace, with forward slashes. */
  displayPath: string
}

export function isInsideDirectory(directory: string, path: string): boolean {
  const relativePath = relative(directory, path)
  return relativePath.split(sep)[0] !== '..' && !isAbsolute(relativePath)
}

/** Like `realpath`, but also accepts a `path` that does not exist yet. A dangling symlink resolves to its target. */
export async function resolveRealPath(path: string, symlinkDepth = 0): Promise<string> {
  try {
    return await realpath(path)
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ELOOP' || symlinkDepth > MAX_SYMLINK_DEPTH) throw new ToolError('That path is a loop of links.')
    if (code === 'ENOTDIR') throw new ToolError('That path uses a file as if it were a folder.')
    if (code !== 'ENOENT' || dirname(path) === path) throw error
  }
  const parent = await resolveRealPath(dirname(path), symlinkDepth)
  const entry = join(parent, basename(path))
  const linkTarget = await readlink(entry).catch(() => null)
  return linkTarget === null ? entry : resolveRealPath(resolve(parent, linkTarget), symlinkDepth + 1)
}

export async function requireWorkspace({ workspace }: ToolExecutionContext): Promise<string> {
  if (!workspace) throw new ToolError('This conversation has no workspace. Ask the user to pick a folder.')
  return realpath(workspace).catch(() => {
    throw new ToolError(`The workspace ${workspace} is gone. Ask the user to pick a folder.`)
  })
}

/**
 * Resolves `path` for all file tools. Throws `ToolError` if the real path is outside the workspace or inside
 * `dataDirectory`.
 */
export async function resolveWorkspacePath(
  path: string,
  context: ToolExecutionContext,
  dataDirectory: string,
): Promise<WorkspacePath> {
  const workspace = await requireWorkspace(context)
  if (path.includes('\0')) throw new ToolError('A path cannot hold a NUL character.')
  const realPath = await resolveRealPath(resolve(workspace, expandTilde(path)))
  if (!isInsideDirectory(workspace, realPath)) {
    throw new ToolError(`${path} leads outside the workspace. Use a path relative to ${workspace}.`)
  }
  if (isInsideDirectory(await resolveRealPath(dataDirectory), realPath)) {
    throw new ToolError(`${path} is in Turnout's own data folder, which tools may not touch.`)
  }
  return { realPath, displayPath: relative(workspace, realPath).replaceAll(sep, '/') || '.' }
}
