import { Shield } from 'lucide-react'
import type { ReactNode } from 'react'
import { EmptyState } from '../ui/index.ts'
import { usePrivacyState } from './privacy-state.ts'

/** Empty state of a stored conversation that has no messages yet. */
export function DeviceOnlyEmptyState(): ReactNode {
  const deviceOnly = usePrivacyState((state) => state.deviceOnly)
  return (
    <div className="flex flex-1">
      {deviceOnly && (
        <EmptyState icon={Shield} title="Device-only conversation">
          Only models on this device will read what you write here.
        </EmptyState>
      )}
    </div>
  )
}
