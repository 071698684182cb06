import { CornerDownLeft } from 'lucide-react'
import type { ReactNode } from 'react'
import { splitModelId, TIERS, type Tier } from '../../shared/endpoints/models.ts'
import { sendMessage } from '../state/composer.ts'
import { isModelEndpointDown, useEndpointRegistry } from '../state/endpoint-registry.ts'
import { withErrorToast } from '../state/ipc.ts'
import { openPage } from '../state/navigation.ts'
import { useSettings } from '../state/settings.ts'
import { Badge, TierLabel } from '../ui/index.ts'

const EXAMPLE_PROMPTS = [
  'Write a Python function that merges overlapping intervals',
  'Why is the sky blue at noon but red at sunset?',
  'Prove that the square root of 2 is irrational',
]

/** Empty state of a new conversation: the model of each tier, and example prompts. */
export function WelcomeScreen(): ReactNode {
  return (
    <div className="flex min-h-0 flex-1 overflow-y-auto px-6">
      <div className="m-auto w-full max-w-120 py-2">
        <h2 className="font-semibold text-xl tracking-tight">What are you working on?</h2>
        <p className="mt-1 text-pretty text-soft">
          Each message goes to the right role, on the cheapest model that can do it.
        </p>
        <div className="mt-[min(1.75rem,3vh)] flex items-center">
          <svg viewBox="0 0 120 104" fill="none" strokeWidth="2" aria-hidden className="h-26 w-30 shrink-0">
            <path d="M4 52h28" className="stroke-edge" />
            <path d="M32 52c44 0 36-28 80-28h8" className="stroke-efficient" />
            <path d="M32 52c44 0 36 28 80 28h8" className="stroke-capable" />
            <circle cx="4" cy="52" r="3" className="fill-faint" />
            <circle cx="32" cy="52" r="4.5" className="fill-canvas stroke-soft" />
          </svg>
          <div className="flex min-w-0 flex-1 flex-col gap-2">
            {TIERS.map((tier) => (
              <TierCard key={tier} tier={tier} />
            ))}
          </div>
        </div>
        <div className="-mx-2 mt-[min(1.75rem,3vh)] flex flex-col">
          {EXAMPLE_PROMPTS.map((text) => (
            <button
              key={text}
              type="button"
              onClick={({ detail: clickCount }) => clickCount < 2 && withErrorToast(sendMessage(null, text))}
              className="group flex h-8 items-center justify-between gap-2 rounded-md px-2 text-soft hover:bg-wash hover:text-ink"
            >
              <span className="truncate">{text}</span>
              <CornerDownLeft className="text-faint opacity-50 group-hover:opacity-100" />
            </button>
          ))}
        </div>
      </div>
    </div>
  )
}

function TierCard({ tier }: { tier: Tier }): ReactNode {
  const { enabled } = useSettings().tiers[tier]
  const registry = useEndpointRegistry()
  const models = registry?.tiers[tier] ?? []
  const preferredModelId = models.find((model) => !isModelEndpointDown(registry, model)) ?? models[0]
  const activeModel = enabled && preferredModelId ? splitModelId(preferredModelId) : null
  return (
    <button
      type="button"
      onClick={() => openPage('models')}
      className="flex h-12 items-center gap-3 rounded-lg border bg-raised px-3 shadow-card hover:border-edge"
    >
      <span className="flex w-18 shrink-0 font-medium">
        <TierLabel tier={tier} />
      </span>
      <span className="truncate">{activeModel?.model}</span>
      <span className="ml-auto shrink-0 text-faint text-xs">
        {activeModel?.endpoint ?? (enabled ? 'No model yet' : 'Turned off')}
      </span>
      {enabled && preferredModelId && isModelEndpointDown(registry, preferredModelId) && (
        <Badge tone="warning">Not answering</Badge>
      )}
    </button>
  )
}
