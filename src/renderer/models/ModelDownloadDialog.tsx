import { FolderOpen } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { MODEL_SOURCE_KINDS, type ModelSource } from '../../shared/endpoints/model-setup.ts'
import { TIERS, type Tier } from '../../shared/endpoints/models.ts'
import { getEnabledTiers } from '../../shared/settings/settings.ts'
import { useEndpointRegistry } from '../state/endpoint-registry.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { useSettings } from '../state/settings.ts'
import { Button, Field, formatCode, Input, SegmentedControl } from '../ui/index.ts'
import { SaveDialog } from '../ui/SaveDialog.tsx'

const SOURCE_FIELDS = {
  library: {
    label: 'Ollama library',
    field: 'Model name',
    placeholder: 'qwen3.5:4b',
    hint: 'As on ollama.com/library.',
  },
  hub: {
    label: 'Hugging Face',
    field: 'Repository',
    placeholder: 'owner/name',
    hint: 'A name or a link, with safetensors or GGUF files. Link to a GGUF file to choose its quantisation.',
  },
  folder: {
    label: 'Folder',
    field: 'Path',
    placeholder: '~/models/my-model',
    hint: 'A folder of safetensors files, or a GGUF file. Ollama keeps a copy of its own.',
  },
}

export function ModelDownloadDialog({ endpoint, onClose }: { endpoint?: string; onClose: () => void }): ReactNode {
  const tiers = getEnabledTiers(useSettings())
  const registry = useEndpointRegistry()
  const [kind, setKind] = useState<ModelSource['kind']>('library')
  const [name, setName] = useState('')
  const [tier, setTier] = useState<Tier | 'neither'>(
    tiers.find((candidate) => !registry?.tiers[candidate].length) ?? 'neither',
  )
  const tierOptions = tiers.every((candidate) => registry?.tiers[candidate].length)
    ? ([...TIERS, 'neither'] as const)
    : TIERS
  const { field, placeholder, hint } = SOURCE_FIELDS[kind]

  const startDownload = (): Promise<void> =>
    callMain('setup.downloadModel', { source: { kind, name }, endpoint, tier: tier === 'neither' ? undefined : tier })
  const chooseDirectory = async (): Promise<void> =>
    setName((await withErrorToast(callMain('setup.selectDirectory'))) ?? name)
  return (
    <SaveDialog
      title="Get a model"
      description={`It runs in Ollama on ${endpoint ?? 'this machine'}.`}
      onClose={onClose}
      buttonLabel={kind === 'library' ? 'Download' : 'Import'}
      canSave={name.trim() !== ''}
      onSave={startDownload}
    >
      <SegmentedControl
        label="Source"
        value={kind}
        onChange={setKind}
        options={MODEL_SOURCE_KINDS.map((value) => ({ value, label: SOURCE_FIELDS[value].label }))}
      />
      <Field label={field} hint={hint}>
        <div className="flex gap-2">
          <Input
            autoFocus
            className="flex-1"
            value={name}
            placeholder={placeholder}
            onChange={(event) => setName(event.target.value)}
          />
          {kind === 'folder' && (
            <Button icon={FolderOpen} onClick={chooseDirectory}>
              Choose…
            </Button>
          )}
        </div>
      </Field>
      <div className="flex items-center justify-between">
        <span className="font-medium">Put it first in the tier</span>
        <SegmentedControl
          label="Tier"
          value={tier}
          onChange={setTier}
          options={tierOptions.map((value) => ({ value, label: formatCode(value) }))}
        />
      </div>
    </SaveDialog>
  )
}
