import { ArrowRightLeft } from 'lucide-react'
import type { ReactNode } from 'react'
import type { NoticeMessage } from '../../../shared/chat/conversation.ts'
import { Callout } from '../../ui/index.ts'

export function NoticeItem({ notice }: { notice: NoticeMessage }): ReactNode {
  return (
    <div role="note" className="wrap-anywhere whitespace-pre-wrap pt-4">
      {notice.topic === 'role_switch' ? (
        <p className="flex gap-1.5 text-faint text-xs">
          <ArrowRightLeft className="mt-0.5 size-3" />
          {notice.text}
        </p>
      ) : (
        <Callout tone={notice.topic === 'problem' ? 'warning' : 'neutral'}>{notice.text}</Callout>
      )}
    </div>
  )
}
