import clsx from 'clsx'
import {
  ChevronRight,
  FilePen,
  FilePlus,
  FileText,
  FolderSearch,
  type LucideIcon,
  MessageCircleQuestionMark,
  Plug,
  SquareTerminal,
  TextSearch,
} from 'lucide-react'
import { memo, type ReactNode, useState } from 'react'
import type { ToolMessage } from '../../../shared/chat/conversation.ts'
import type { BUILT_IN_TOOLS } from '../../../shared/chat/tools.ts'
import { FindingBadge } from '../../privacy/FindingBadge.tsx'
import { usePendingPrompts } from '../../state/prompts.ts'
import { Badge, formatDuration, Spinner } from '../../ui/index.ts'
import { ClarifyAnswerList } from './ClarifyAnswerList.tsx'
import { ToolCallDetails } from './ToolCallDetails.tsx'
import { getArgumentPreview, getToolStatusBadge, parseClarifyAnswers } from './tool-call-display.ts'

const TOOL_ICONS = new Map<string, LucideIcon>(
  Object.entries({
    read: FileText,
    write: FilePlus,
    edit: FilePen,
    glob: FolderSearch,
    grep: TextSearch,
    bash: SquareTerminal,
    clarify: MessageCircleQuestionMark,
  } satisfies Record<(typeof BUILT_IN_TOOLS)[number], LucideIcon>),
)

/** An expandable one-line summary of a tool call. The right margin is reserved for the step's `RoutingPopover`. */
export const ToolCallRow = memo(function ToolCallRow({ tool }: { tool: ToolMessage }): ReactNode {
  const [isOpen, setIsOpen] = useState(false)
  const { call, status, durationMs } = tool
  const hasPendingPrompt = usePendingPrompts((prompts) =>
    prompts.some(({ message: messageId }) => messageId === tool.id),
  )
  const badge = getToolStatusBadge(tool, hasPendingPrompt)
  const answers = parseClarifyAnswers(tool)
  const Icon = TOOL_ICONS.get(call.name) ?? Plug
  return (
    <div data-testid="tool" data-tool={call.name} data-state={tool.result?.outcome ?? status}>
      <details onToggle={(event) => setIsOpen(event.currentTarget.open)}>
        <summary className="group mr-40 @max-md:mr-24 flex h-7 cursor-default items-center gap-2 rounded-md px-2 text-soft -outline-offset-2 hover:bg-wash">
          {status === 'running' && !badge ? <Spinner className="text-faint" /> : <Icon className="text-faint" />}
          <span className="max-w-[50%] shrink-0 truncate font-medium">{call.name}</span>{' '}
          <span className={clsx('truncate text-faint', call.name !== 'clarify' && 'font-mono text-xs')}>
            {!answers && getArgumentPreview(tool)}
          </span>{' '}
          {badge && (
            <span className="flex max-w-[60%] shrink-0 overflow-hidden rounded">
              <Badge tone={badge.tone}>{badge.text}</Badge>
            </span>
          )}
          <FindingBadge messageId={tool.id} compact />
          <ChevronRight
            className={clsx(
              '-ml-1 size-3 text-faint',
              isOpen ? 'rotate-90' : 'opacity-0 group-hover:opacity-100 group-focus-visible:opacity-100',
            )}
          />{' '}
          <span className="ml-auto shrink-0 text-faint text-xs tabular-nums">
            {durationMs !== null && formatDuration(durationMs)}
            {status === 'running' && !badge && 'Running'}
            {status === 'waiting' && !badge && 'Waiting'}
          </span>
        </summary>
        {isOpen && <ToolCallDetails tool={tool} />}
      </details>
      {answers && <ClarifyAnswerList answers={answers} />}
    </div>
  )
})
