import { hash } from 'node:crypto'
import { basename } from 'node:path'
import { type GrantCoverage, parseDiffPath } from '../../../shared/chat/prompts.ts'
import type { ApprovalRequest } from '../../../shared/chat/tools.ts'
import type { Settings } from '../../../shared/settings/settings.ts'

/**
 * Hidden paths are excluded from grants, because Git, editors and shells automatically execute code from dotfiles and
 * dot directories.
 */
function isHiddenPath(path: string): boolean {
  return /(^|[/\\"])\.(?![/\\])/.test(path)
}

/** Returns the coverage of a persistent grant for this request, or null if each such call requires approval. */
export function getGrantCoverage(
  { tool, args, diff, server }: ApprovalRequest,
  workspace: string | null,
  settings: Settings,
): GrantCoverage | null {
  if (server !== undefined) {
    const serverIdentity = JSON.stringify([server, settings.mcp_servers[server]], ['command', 'args', 'cwd', 'url'])
    return { kind: 'mcp', subject: tool, origin: hash('sha256', serverIdentity), workspace }
  }
  if (workspace === null) return null
  // Match the exact command string: a prefix or pattern cannot constrain what the shell executes.
  if (tool === 'bash' && typeof args.command === 'string') {
    return { kind: 'command', subject: args.command, origin: '', workspace }
  }
  // Check the path in `diff` too: it is the resolved target, which differs from `args.path` for a symlink.
  const file = parseDiffPath(diff ?? '')
  if (
    (tool === 'write' || tool === 'edit') &&
    file &&
    !isHiddenPath(file) &&
    !isHiddenPath(basename(String(args.path)))
  ) {
    return { kind: 'files', subject: '', origin: '', workspace }
  }
  return null
}
