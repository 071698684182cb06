import { ArrowUpRight } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Label } from '../../shared/labels/labels.ts'
import { useConversations } from '../state/conversations.ts'
import { withErrorToast } from '../state/ipc.ts'
import { revealMessage } from '../state/reveal-message.ts'
import { IconButton } from '../ui/index.ts'

/** Renders nothing if `label` belongs to a gateway call or a deleted conversation. */
export function OpenMessageButton({
  label: { conversation: conversationId, message: messageId },
}: {
  label: Label
}): ReactNode {
  const conversationExists = useConversations((conversations) => conversations?.some(({ id }) => id === conversationId))
  if (!conversationExists || !conversationId || !messageId) return null
  return (
    <IconButton
      size="sm"
      icon={ArrowUpRight}
      label="Open conversation"
      onClick={() => withErrorToast(revealMessage(conversationId, messageId))}
    />
  )
}
