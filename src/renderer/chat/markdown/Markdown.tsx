import { memo, type ReactNode } from 'react'
import { ErrorBoundary } from '../../ui/ErrorBoundary.tsx'
import { useHasElapsed } from '../../ui/index.ts'
import { useLazyModule } from '../../ui/use-lazy-module.ts'
import type { MarkdownProps } from './MarkdownRenderer.tsx'

const PRELOAD_DELAY_MS = 300

const loadRendererModule = async (): Promise<typeof import('./MarkdownRenderer.tsx')> =>
  import('./MarkdownRenderer.tsx')

/**
 * Loads the Markdown renderer `PRELOAD_DELAY_MS` after mount, so it is ready for the first reply without slowing
 * startup.
 */
export function usePreloadedMarkdown(): void {
  useLazyModule(loadRendererModule, useHasElapsed(PRELOAD_DELAY_MS))
}

/** Renders model output. Falls back to plain text while the renderer module is loading, or if it throws. */
export const Markdown = memo(function Markdown(props: MarkdownProps): ReactNode {
  const plainText = <p className="wrap-anywhere whitespace-pre-wrap">{props.text}</p>
  const rendererModule = useLazyModule(loadRendererModule, true)
  return (
    <ErrorBoundary fallback={plainText}>
      {rendererModule ? <rendererModule.MarkdownRenderer {...props} /> : plainText}
    </ErrorBoundary>
  )
})
