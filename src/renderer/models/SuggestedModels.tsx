import { Download } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SetupState } from '../../shared/endpoints/model-setup.ts'
import { useEndpointRegistry } from '../state/endpoint-registry.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { Badge, Button, Card, formatBytes, formatCode, formatMemory } from '../ui/index.ts'
import { TIER_HINTS } from './tiers.ts'

/** Lists the models suggested for this machine, excluding those that are installed or have a download job. */
export function SuggestedModels({ setup, primary }: { setup: SetupState; primary?: boolean }): ReactNode {
  const installedModels = useEndpointRegistry()?.endpoints.find(({ name }) => name === setup.endpoint)?.models ?? []
  const excludedNames = [...installedModels.map(({ name }) => name), ...setup.jobs.map(({ title }) => title)]
  const models = setup.suggestedModels.filter(({ name }) => !excludedNames.includes(name))
  if (models.length === 0) return null

  const downloadModels = async (): Promise<void> => {
    for (const { name, tier } of models)
      await callMain('setup.downloadModel', { source: { kind: 'library', name }, tier })
  }
  const isOllamaRunning = setup.ollama === 'running'
  return (
    <Card role="group" aria-label="Suggested models">
      {models.map(({ name, tier, size }) => (
        <div key={name} className="flex items-center gap-3 px-4 py-2.5">
          <span className="flex w-17 shrink-0">
            <Badge tone={tier}>{formatCode(tier)}</Badge>
          </span>
          <span className="w-26 shrink-0 font-medium">{name}</span>
          <span className="min-w-0 flex-1 truncate text-faint">
            {setup.suggestedModels.length > 1 ? TIER_HINTS[tier] : 'Answers every message'}
          </span>
          <span className="text-soft tabular-nums">{formatBytes(size)}</span>
        </div>
      ))}
      <div className="flex items-center gap-4 px-4 py-3">
        <p className="flex-1 text-faint text-xs">
          Chosen for this machine’s {formatMemory(setup.totalMemoryBytes)} of memory.
          {primary && models.length > 1 && ' You can chat as soon as the first arrives.'}
        </p>
        <Button
          variant={primary && isOllamaRunning ? 'primary' : 'secondary'}
          icon={Download}
          disabled={!isOllamaRunning}
          onClick={() => withErrorToast(downloadModels())}
        >
          Download {models.length > 1 && 'both · '}
          {formatBytes(models.reduce((sum, { size }) => sum + size, 0))}
        </Button>
      </div>
    </Card>
  )
}
