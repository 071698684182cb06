import { Settings2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useConversationParameters } from '../../state/conversation-parameters.ts'
import { IconButton } from '../../ui/index.ts'
import { useLazyModule } from '../../ui/use-lazy-module.ts'

function loadDialogModule(): Promise<typeof import('../../parameters/ConversationParametersDialog.tsx')> {
  return import('../../parameters/ConversationParametersDialog.tsx')
}

export function ParametersButton({ conversationId }: { conversationId: string | null }): ReactNode {
  const { parameters, saveParameters } = useConversationParameters(conversationId)
  const [isOpen, setIsOpen] = useState(false)
  const dialogModule = useLazyModule(loadDialogModule, isOpen)
  const isCustomized = Object.keys(parameters ?? {}).length > 0
  return (
    <>
      <IconButton
        icon={Settings2}
        size="sm"
        label={isCustomized ? 'Conversation settings (changed)' : 'Conversation settings'}
        aria-haspopup="dialog"
        className={isCustomized ? '*:text-accent' : '*:text-faint'}
        onClick={() => setIsOpen(true)}
      />
      {dialogModule && parameters && (
        <dialogModule.ConversationParametersDialog
          parameters={parameters}
          onSave={saveParameters}
          onClose={() => setIsOpen(false)}
        />
      )}
    </>
  )
}
