import { ChevronDown, Folder, FolderOpen } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { callMain, withErrorToast } from '../../state/ipc.ts'
import { Button, Menu, MenuItem, MenuLabel, MenuSeparator } from '../../ui/index.ts'

interface WorkspacePickerProps {
  workspace: string | null
  onChange: (workspace: string | null) => void
}

function getDirectoryName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path
}

export function WorkspacePicker({ workspace, onChange }: WorkspacePickerProps): ReactNode {
  const name = workspace && getDirectoryName(workspace)
  const selectDirectory = async (): Promise<void> => {
    const selectedPath = await withErrorToast(callMain('workspaces.selectDirectory'))
    if (selectedPath) onChange(selectedPath)
  }
  return (
    <Menu
      side="top"
      className="w-84"
      trigger={
        <Button size="sm" variant="ghost" aria-label={`Workspace: ${name ?? 'No workspace'}`}>
          <Folder className={name ? 'text-accent' : 'text-faint'} />
          <span
            className={
              name ? '@max-xs:hidden @max-xl:max-w-16 max-w-32 truncate' : '@max-xl:hidden font-normal text-faint'
            }
          >
            {name ?? 'No workspace'}
          </span>
          <ChevronDown className="@max-md:hidden size-3 text-faint" />
        </Button>
      }
    >
      <MenuItem checked={!workspace} hint="No files and no commands" onSelect={() => onChange(null)}>
        None
      </MenuItem>
      <RecentWorkspaceItems workspace={workspace} onChange={onChange} />
      <MenuSeparator />
      <MenuItem icon={FolderOpen} onSelect={selectDirectory}>
        Choose a folder…
      </MenuItem>
    </Menu>
  )
}

/** Remounts each time the menu opens, which refetches the list. */
function RecentWorkspaceItems({ workspace, onChange }: WorkspacePickerProps): ReactNode {
  const [recentPaths, setRecentPaths] = useState<string[]>([])
  useEffect(() => void withErrorToast(callMain('workspaces.listRecent').then(setRecentPaths)), [])
  const paths = [...new Set(workspace ? [workspace, ...recentPaths] : recentPaths)]
  if (paths.length === 0) return null
  return (
    <>
      <MenuSeparator />
      <MenuLabel>Recent</MenuLabel>
      {paths.map((path) => (
        <MenuItem key={path} checked={path === workspace} hint={path} onSelect={() => onChange(path)}>
          {getDirectoryName(path)}
        </MenuItem>
      ))}
    </>
  )
}
