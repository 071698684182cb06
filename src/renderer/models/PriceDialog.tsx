import { type ReactNode, useState } from 'react'
import type { ModelSettings } from '../../shared/endpoints/endpoint-settings.ts'
import { type ModelId, splitModelId } from '../../shared/endpoints/models.ts'
import { callMain } from '../state/ipc.ts'
import { useSettings } from '../state/settings.ts'
import { Field, formatCode, Input } from '../ui/index.ts'
import { SaveDialog } from '../ui/SaveDialog.tsx'

type Price = ModelSettings['price']

export function usePrice(id: ModelId): Price {
  const { endpoint, model } = splitModelId(id)
  return useSettings().endpoints?.[endpoint]?.models?.[model]?.price
}

export function PriceDialog({ id, onClose }: { id: ModelId; onClose: () => void }): ReactNode {
  const price = usePrice(id)
  const [inputValues, setInputValues] = useState({
    input: String(price?.input ?? ''),
    output: String(price?.output ?? ''),
  })
  const savePrice = (nextPrice: Price): Promise<void> =>
    callMain('endpoints.setPrice', { model: id, price: nextPrice ?? null })
  return (
    <SaveDialog
      title={`Price of ${id}`}
      description="For a million tokens. Use one currency for all models, and 0 for a free one."
      onSave={() => savePrice({ input: Number(inputValues.input), output: Number(inputValues.output) })}
      removeButton={price && { buttonLabel: 'Remove price', onClick: () => savePrice(undefined) }}
      onClose={onClose}
    >
      <div className="grid grid-cols-2 gap-3">
        {(['input', 'output'] as const).map((direction) => (
          <Field key={direction} label={formatCode(direction)}>
            <Input
              required
              type="number"
              min={0}
              step="any"
              value={inputValues[direction]}
              onChange={(event) => setInputValues({ ...inputValues, [direction]: event.target.value })}
            />
          </Field>
        ))}
      </div>
    </SaveDialog>
  )
}
