import { ChevronLeft, ChevronRight } from 'lucide-react'
import type { MouseEvent, ReactNode } from 'react'
import { useConversationView } from '../../state/conversation-view.ts'
import { focusElementWhenRendered, IconButton } from '../../ui/index.ts'
import { showMessageVersion } from '../message-actions.ts'

export function VersionSwitcher({ versionIds, currentId }: { versionIds: string[]; currentId: string }): ReactNode {
  const isRunning = useConversationView((view) => Boolean(view?.stage))
  const index = versionIds.indexOf(currentId)
  const getButtonProps = (direction: 1 | -1): { disabled: boolean; onClick: (event: MouseEvent) => void } => ({
    disabled: isRunning || !versionIds[index + direction],
    onClick: async ({ detail: clickCount }) => {
      const id = versionIds[index + direction]
      if (!id || !(await showMessageVersion(id)) || clickCount > 0) return
      // The new version mounts its own switcher. Focus the same button there, or the opposite one at the first or last
      // version.
      const shouldFocusNext = direction > 0 === Boolean(versionIds[index + 2 * direction])
      focusElementWhenRendered(`[data-version="${CSS.escape(id)}"] > :${shouldFocusNext ? 'last' : 'first'}-child`)
    },
  })
  return (
    <div data-version={currentId} className="flex shrink-0 items-center text-faint text-xs tabular-nums">
      <IconButton size="sm" icon={ChevronLeft} label="Previous version" {...getButtonProps(-1)} />
      {index + 1}/{versionIds.length}
      <IconButton size="sm" icon={ChevronRight} label="Next version" {...getButtonProps(1)} />
    </div>
  )
}
