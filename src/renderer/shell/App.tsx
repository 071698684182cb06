import { type ReactNode, Suspense, useDeferredValue } from 'react'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { useNavigation } from '../state/navigation.ts'
import { useSettingsState } from '../state/settings.ts'
import { ErrorBoundary } from '../ui/ErrorBoundary.tsx'
import { Button, Callout, TooltipProvider } from '../ui/index.ts'
import { Toasts } from '../ui/Toasts.tsx'
import { ActiveOverlay } from './ActiveOverlay.tsx'
import { PAGES } from './pages.ts'
import { Sidebar } from './Sidebar.tsx'

export function App(): ReactNode {
  const requestedPage = useNavigation((navigation) => navigation.page)
  // Defer the page so that it renders as soon as it loads. After a Suspense fallback, React would delay it by 300 ms.
  const deferredPage = useDeferredValue(requestedPage)
  // The chat page is not lazy-loaded, and must mount before the next keystroke.
  const page = requestedPage === 'chat' ? requestedPage : deferredPage
  const hasSettings = useSettingsState((state) => state !== null)
  const { Component } = PAGES[page]
  return (
    <TooltipProvider delayDuration={500}>
      <div className="flex h-screen">
        <ErrorBoundary>
          <Sidebar />
          <main className="my-2 mr-2 flex min-w-0 flex-1 flex-col overflow-hidden rounded-lg border bg-canvas shadow-card">
            <SettingsErrorBanner />
            <Suspense>
              <ErrorBoundary key={page}>{hasSettings && <Component />}</ErrorBoundary>
            </Suspense>
          </main>
        </ErrorBoundary>
      </div>
      <ErrorBoundary>
        <ActiveOverlay />
      </ErrorBoundary>
      <Toasts />
    </TooltipProvider>
  )
}

function SettingsErrorBanner(): ReactNode {
  const validationError = useSettingsState((state) => state?.validationError)
  if (!validationError) return null
  return (
    <Callout
      tone="warning"
      title="The settings file has a problem, so the last good settings stay in force"
      className="mx-2 mt-2"
      action={
        <Button size="sm" onClick={() => withErrorToast(callMain('settings.reveal'))}>
          Show file
        </Button>
      }
    >
      {validationError}
    </Callout>
  )
}
