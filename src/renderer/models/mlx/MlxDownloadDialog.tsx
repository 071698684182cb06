import { type ReactNode, useState } from 'react'
import { callMain } from '../../state/ipc.ts'
import { Callout, Field, Input } from '../../ui/index.ts'
import { SaveDialog } from '../../ui/SaveDialog.tsx'

/** Supports tool calls and fits in the memory of the smallest Apple silicon Mac. */
const DEFAULT_MODEL = 'mlx-community/Qwen3-4B-Instruct-2507-4bit'

export function MlxDownloadDialog({
  isFirstModel,
  onClose,
}: {
  isFirstModel: boolean
  onClose: () => void
}): ReactNode {
  const [model, setModel] = useState(isFirstModel ? DEFAULT_MODEL : '')
  const [warning, setWarning] = useState<string | null>(null)

  async function downloadModel(): Promise<boolean> {
    const newWarning = warning ? null : await callMain('mlx.getWarning', { model })
    if (newWarning) setWarning(newWarning)
    else await callMain('mlx.downloadModel', { model })
    return !newWarning
  }

  return (
    <SaveDialog
      title="Get an MLX model"
      description="It is downloaded from Hugging Face and runs on this machine."
      onClose={onClose}
      buttonLabel={warning ? 'Download anyway' : 'Download'}
      canSave={model.trim() !== ''}
      onSave={downloadModel}
    >
      <Field label="Repository" hint="A name or a link. Those under mlx-community are already quantised.">
        <Input
          value={model}
          placeholder="owner/name"
          onChange={(event) => {
            setModel(event.target.value)
            setWarning(null)
          }}
        />
      </Field>
      {warning && <Callout tone="warning">{warning}</Callout>}
    </SaveDialog>
  )
}
