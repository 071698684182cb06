import clsx from 'clsx'
import { ChevronsUpDown } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { TIERS } from '../../shared/endpoints/models.ts'
import { ModelSearchDialog } from '../models/ModelSearchDialog.tsx'
import { useEndpointRegistry } from '../state/endpoint-registry.ts'
import { CONTROL_CLASSES, useFieldControlProps } from '../ui/index.ts'

/** Selects a judge; `value` is a tier name or a model id. */
export function JudgePicker({ value, onChange }: { value: string; onChange: (judge: string) => void }): ReactNode {
  const registry = useEndpointRegistry()
  const [isOpen, setIsOpen] = useState(false)
  const tierOptions = TIERS.map((tier) => ({
    value: tier,
    label: `The ${tier} tier`,
    hint: registry?.tiers[tier][0] ?? 'No model yet',
  }))
  const displayLabel = tierOptions.find((tier) => tier.value === value)?.label ?? value
  return (
    <>
      <button
        type="button"
        role="combobox"
        aria-haspopup="dialog"
        aria-expanded={isOpen}
        title={displayLabel}
        className={clsx(CONTROL_CLASSES, 'flex h-8 w-40 items-center justify-between gap-2')}
        onClick={() => setIsOpen(true)}
        {...useFieldControlProps()}
      >
        <span className="truncate">{displayLabel}</span>
        <ChevronsUpDown className="text-faint" />
      </button>
      {isOpen && (
        <ModelSearchDialog
          title="Find a tier or a model"
          tiers={tierOptions}
          onSelect={onChange}
          onClose={() => setIsOpen(false)}
        />
      )}
    </>
  )
}
