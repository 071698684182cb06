import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { statSync } from 'node:fs'
import { isAbsolute, join, posix, relative, sep } from 'node:path'
import { createInterface } from 'node:readline'
import picomatch from 'picomatch'
import { z } from 'zod'
import type { ToolResult } from '../../../shared/chat/tools.ts'
import { truncateText } from '../../util/text.ts'
import { defineTool } from '../define-tool.ts'
import { type PreparedCall, type Tool, ToolError, type ToolExecutionContext } from '../tool.ts'
import { createNotFoundError } from './files.ts'
import { isInsideDirectory, requireWorkspace, resolveRealPath, resolveWorkspacePath } from './paths.ts'

const SEARCH_TIMEOUT_MS = 30_000
const TRUNCATION_NOTICE = '[There is more. Narrow the pattern or the path.]'
const TRAVERSAL_FLAGS = ['--no-config', '--no-messages', '--hidden', '--no-require-git', '--glob=!.git', '--sort=path']
const MATCH_FLAGS = [
  '--null',
  '--with-filename',
  '--line-number',
  '--crlf',
  '--max-columns=300',
  '--max-columns-preview',
]

interface SearchRequest {
  path: string | undefined
  glob: string | undefined
  flags: string[]
}

/**
 * Returns a predicate for `glob`, used instead of ripgrep's `--glob`, which overrides .gitignore. A pattern without a
 * slash matches at any depth.
 */
function createFileFilter(glob: string, workspace: string, directory: string): (file: string) => boolean {
  const pattern = isAbsolute(glob) ? relative(workspace, glob).replaceAll(sep, '/') : glob
  if (pattern.split('/').includes('..')) throw new ToolError(`${glob} leads outside the workspace.`)
  const matchesGlob = picomatch(pattern, { dot: true, basename: !pattern.includes('/') })
  return (file) => matchesGlob(file) || (directory !== '.' && matchesGlob(posix.relative(directory, file)))
}

async function runRipgrep(
  { path, glob, flags }: SearchRequest,
  context: ToolExecutionContext,
  dataDirectory: string,
): Promise<ToolResult> {
  const resolvedPath = await resolveWorkspacePath(path || '.', context, dataDirectory)
  const stats = statSync(resolvedPath.realPath, { throwIfNoEntry: false })
  if (!stats) throw createNotFoundError(resolvedPath)
  if (!stats.isFile() && !stats.isDirectory())
    throw new ToolError(`${resolvedPath.displayPath} is not a regular file or a folder.`)
  const [cwd, excludedDirectory] = [await requireWorkspace(context), await resolveRealPath(dataDirectory)]
  const matchesFilter = createFileFilter(glob || '*', cwd, resolvedPath.displayPath)

  // Use the unpacked binary, because an executable cannot be spawned from inside an asar archive.
  const program = (await import('@vscode/ripgrep')).rgPath.replace(/\.asar(?=[/\\])/, '.asar.unpacked')
  const args = [...TRAVERSAL_FLAGS, '--path-separator=/', ...flags, '--', `./${resolvedPath.displayPath}`]
  const child = spawn(program, args, {
    cwd,
    stdio: ['ignore', 'pipe', 'pipe'],
    windowsHide: true,
    timeout: SEARCH_TIMEOUT_MS,
  })
  const killProcess = (): void => void child.kill()
  context.signal.addEventListener('abort', killProcess)
  let [output, errorOutput, truncated] = ['', '', false]
  child.stderr.on('data', (text) => {
    errorOutput = truncateText(errorOutput + text, 500)
  })
  createInterface({ input: child.stdout, crlfDelay: Infinity }).on('line', (line) => {
    if (truncated || !line.startsWith('./')) return
    const [name = '', match] = line.split('\0')
    const file = posix.normalize(name)
    if (!matchesFilter(file) || isInsideDirectory(excludedDirectory, join(cwd, file))) return
    const entry = match === undefined ? `${file}\n` : `${file}:${match}\n`
    truncated = output.length + entry.length + TRUNCATION_NOTICE.length > context.outputLimit
    if (truncated) killProcess()
    else output += entry
  })
  const [exitCode] = await once(child, 'close').finally(() => context.signal.removeEventListener('abort', killProcess))

  if (context.signal.aborted) return { class: 'read', outcome: 'stopped', content: 'Stopped.' }
  if (truncated || (exitCode === null && output))
    return { class: 'read', outcome: 'ok', content: output + TRUNCATION_NOTICE, truncated: true }
  if (exitCode === null) throw new ToolError('The search took too long. Narrow the path.')
  if (exitCode === 2 && errorOutput && !output)
    throw new ToolError(`${errorOutput.trim()}\nFor plain text, set literal to true.`)
  return { class: 'read', outcome: 'ok', content: output.trimEnd() || 'No matches. Files in .gitignore are left out.' }
}

async function prepareSearch(
  request: SearchRequest,
  context: ToolExecutionContext,
  dataDirectory: string,
): Promise<PreparedCall> {
  await resolveWorkspacePath(request.path || '.', context, dataDirectory)
  return { approval: null, run: () => runRipgrep(request, context, dataDirectory) }
}

export function createGlobTool(dataDirectory: string): Tool {
  return defineTool({
    name: 'glob',
    description: 'List the workspace files that match a pattern, such as * or src/**/*.ts.',
    class: 'read',
    readOnly: true,
    schema: z.object({ pattern: z.string().min(1), path: z.string().optional().describe('Folder to look in') }),
    prepareCall: ({ pattern, path }, context) =>
      prepareSearch({ path, glob: pattern, flags: ['--files'] }, context, dataDirectory),
  })
}

export function createGrepTool(dataDirectory: string): Tool {
  return defineTool({
    name: 'grep',
    description: 'Search workspace files for a regular expression. Gives path:line:text.',
    class: 'read',
    readOnly: true,
    schema: z.object({
      pattern: z.string().min(1),
      path: z.string().optional().describe('File or folder'),
      glob: z.string().optional().describe('Such as *.py'),
      ignore_case: z.boolean().optional(),
      literal: z.boolean().optional(),
    }),
    prepareCall({ pattern, path, glob, ignore_case, literal }, context) {
      const flags = [...MATCH_FLAGS, '--regexp', pattern]
      if (ignore_case) flags.push('--ignore-case')
      if (literal) flags.push('--fixed-strings')
      return prepareSearch({ path, glob, flags }, context, dataDirectory)
    },
  })
}
