import { RotateCw } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, Callout } from '../../ui/index.ts'
import { redoTurn } from '../message-actions.ts'

interface IncompleteTurnNoticeProps {
  messageId: string
  failed?: boolean
  children: ReactNode
}

/** Shows why a turn has no complete reply, with a retry button. */
export function IncompleteTurnNotice({ messageId, failed, children }: IncompleteTurnNoticeProps): ReactNode {
  return (
    <Callout
      tone={failed ? 'danger' : 'neutral'}
      action={
        <Button size="sm" icon={RotateCw} onClick={() => redoTurn(messageId)}>
          Retry
        </Button>
      }
    >
      {children}
    </Callout>
  )
}
