import type { HookFileState } from '../../shared/chat/hooks.ts'
import type { ToolResult } from '../../shared/chat/tools.ts'
import type { HookDirectory } from './hook-directory.ts'

function formatStatusNotice({ name, status, errorMessage }: HookFileState): string | null {
  switch (status) {
    case 'untrusted':
      return `This workspace has a hook, ${name}, that won't run until you trust it on the Hooks page or with "turnout hooks trust".`
    case 'stale':
      return `The hook ${name} wasn't reloaded, so its last good version is running: ${errorMessage}`
    case 'blocking':
      return `Tools are blocked until the hook ${name} loads or is turned off: ${errorMessage}`
    default:
      return null
  }
}

/** Returns chat notices for unreadable directories and for files that are untrusted, stale or blocking. */
export function collectStatusNotices(directories: HookDirectory[]): string[] {
  return directories
    .flatMap(({ errorMessage, files }) => [errorMessage, ...files.map((file) => formatStatusNotice(file.state))])
    .filter((notice) => notice !== null)
}

/**
 * Returns a `blocked` tool result while a file that may define a guard hook has no loaded version, and otherwise null.
 */
export function findBlockedResult(directories: HookDirectory[]): ToolResult | null {
  const createBlockedResult = (hook: string, reason: string | null): ToolResult => ({
    content: `The tool did not run. ${reason}`,
    class: 'other',
    outcome: 'blocked',
    hook,
  })
  for (const { workspace, errorMessage, path, files } of directories) {
    if (errorMessage && workspace === null) return createBlockedResult(path, errorMessage)
    const file = files.find(({ isUnavailable }) => isUnavailable)
    if (file)
      return createBlockedResult(file.name, formatStatusNotice(file.state) ?? `The hook ${file.name} is still loading.`)
  }
  return null
}
