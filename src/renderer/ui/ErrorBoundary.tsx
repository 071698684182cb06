import { TriangleExclamationPoint } from 'lucide-react'
import { Component, type ReactNode } from 'react'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { Button } from './Button.tsx'
import { EmptyState } from './Page.tsx'

interface ErrorBoundaryState {
  error: string | null
}

export class ErrorBoundary extends Component<{ children: ReactNode; fallback?: ReactNode }, ErrorBoundaryState> {
  override state: ErrorBoundaryState = { error: null }

  static getDerivedStateFromError(error: unknown): ErrorBoundaryState {
    return { error: getErrorMessage(error) }
  }

  override render(): ReactNode {
    if (this.state.error === null) return this.props.children
    return (
      this.props.fallback ?? (
        <EmptyState
          icon={TriangleExclamationPoint}
          title="This page could not be shown"
          actions={<Button onClick={() => location.reload()}>Reload the window</Button>}
        >
          <p>Your conversations are safe, and a running reply goes on.</p>
          <p className="mt-2 font-mono text-xs">{this.state.error}</p>
        </EmptyState>
      )
    )
  }
}
