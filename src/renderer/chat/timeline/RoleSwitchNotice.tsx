import { ArrowRightLeft } from 'lucide-react'
import type { ReactNode } from 'react'
import type { UserMessage } from '../../../shared/chat/conversation.ts'
import { Collapsible } from '../../ui/index.ts'

/** Shows the role switch that `message` caused, and what the new role was sent. */
export function RoleSwitchNotice({ message }: { message: UserMessage }): ReactNode {
  const { switchedFrom, role, isolated, note, parent } = message
  if (!switchedFrom || parent === null) return null
  const summary = (
    <>
      <ArrowRightLeft className="size-3" />
      {switchedFrom === role ? `Continued in another session of ${role}` : `Switched from ${switchedFrom} to ${role}`}
    </>
  )
  return (
    <div className="pt-4">
      <Collapsible summary={summary}>
        <div className="flex flex-col gap-2">
          <p>
            {isolated
              ? `${role} sees only its own session.`
              : `${role} sees the conversation so far, with its files and tool results.`}
          </p>
          {note?.guidance && <p className="wrap-anywhere text-faint text-xs">It was told: {note.guidance}</p>}
        </div>
      </Collapsible>
    </div>
  )
}
