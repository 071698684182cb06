import { lazy, type ReactNode, Suspense, useEffect } from 'react'
import { DeviceOnlyEmptyState } from '../privacy/DeviceOnlyEmptyState.tsx'
import { PrivacyButton } from '../privacy/PrivacyButton.tsx'
import { PendingPromptPanel } from '../prompts/PendingPromptPanel.tsx'
import { SideQuestionPanel } from '../side-questions/SideQuestionPanel.tsx'
import { useConversationView } from '../state/conversation-view.ts'
import { getConversationTitle, useConversations } from '../state/conversations.ts'
import { useNavigation } from '../state/navigation.ts'
import { PageHeader } from '../ui/index.ts'
import { Composer } from './composer/Composer.tsx'
import { usePreloadedMarkdown } from './markdown/Markdown.tsx'
import { Timeline } from './timeline/Timeline.tsx'
import { useNeedsModelSetup } from './use-needs-model-setup.ts'
import { WelcomeScreen } from './WelcomeScreen.tsx'

const FirstRunSetup = lazy(async () => ({ default: (await import('../models/FirstRunSetup.tsx')).FirstRunSetup }))

export function ChatPage(): ReactNode {
  const conversationId = useNavigation((navigation) => navigation.conversationId)
  const title = useConversations((conversations) =>
    getConversationTitle(conversations?.find(({ id }) => id === conversationId)),
  )
  const isEmpty = useConversationView((view) => view?.messages.length === 0 && view.stage === null)
  const isFirstRun = useNeedsModelSetup() && conversationId === null
  usePreloadedMarkdown()
  // bench/app.ts measures startup time up to this performance mark.
  useEffect(() => void performance.mark('usable'), [])
  return (
    <div className="flex min-h-0 min-w-0 flex-1">
      <div className="@container/chat flex min-h-0 min-w-0 flex-1 flex-col">
        <PageHeader
          title={isFirstRun ? 'Set up' : title}
          actions={!isFirstRun && <PrivacyButton conversationId={conversationId} />}
        />
        {isFirstRun ? (
          <Suspense>
            <FirstRunSetup />
          </Suspense>
        ) : (
          <>
            {conversationId === null ? (
              <WelcomeScreen />
            ) : isEmpty ? (
              <DeviceOnlyEmptyState />
            ) : (
              <Timeline key={conversationId} />
            )}
            <div data-handles-escape className="contents">
              <PendingPromptPanel conversationId={conversationId} />
            </div>
            <Composer conversationId={conversationId} />
          </>
        )}
      </div>
      <div data-handles-escape className="contents">
        <SideQuestionPanel conversationId={conversationId} />
      </div>
    </div>
  )
}
