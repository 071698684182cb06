import { Download, Plus } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { TIERS } from '../../shared/endpoints/models.ts'
import { useEndpointRegistry } from '../state/endpoint-registry.ts'
import { Button, Card, Page, Section } from '../ui/index.ts'
import { EndpointCard } from './EndpointCard.tsx'
import { EndpointDialog } from './EndpointDialog.tsx'
import { JobList } from './JobList.tsx'
import { ModelDownloadDialog } from './ModelDownloadDialog.tsx'
import { MlxSetupCard } from './mlx/MlxSetupCard.tsx'
import { OllamaStatus } from './OllamaStatus.tsx'
import { SuggestedModels } from './SuggestedModels.tsx'
import { useSetup } from './setup-state.ts'
import { TierCard } from './TierCard.tsx'

export function ModelsPage(): ReactNode {
  const registry = useEndpointRegistry()
  const setup = useSetup()
  const [dialog, setDialog] = useState<'fetch' | 'endpoint' | null>(null)
  if (!registry || !setup) return <Page title="Models" />

  const isOllamaRunning = setup.ollama === 'running'
  // Hide the suggested models once every tier has a model and at least one is on the local Ollama endpoint.
  const tiers = Object.values(registry.tiers)
  const isConfigured =
    tiers.every((ids) => ids.length > 0) && tiers.flat().some((id) => id.startsWith(`${setup.endpoint}/`))
  return (
    <Page title="Models">
      <Section
        title="Tiers"
        description="A tier uses its first model that is up and has room. Neighbours with the same name share the load."
      >
        {TIERS.map((tier) => (
          <TierCard key={tier} registry={registry} tier={tier} />
        ))}
      </Section>
      <Section
        title="Get models"
        description="From Ollama’s library, Hugging Face or a folder, to run on this machine."
        actions={
          <Button size="sm" icon={Download} disabled={!isOllamaRunning} onClick={() => setDialog('fetch')}>
            Get a model
          </Button>
        }
      >
        {!isOllamaRunning && <OllamaStatus setup={setup} />}
        <JobList />
        {isOllamaRunning && !isConfigured && <SuggestedModels setup={setup} />}
      </Section>
      <Section
        title="Endpoints"
        description="The servers that hold your models."
        actions={
          <Button size="sm" icon={Plus} onClick={() => setDialog('endpoint')}>
            Add an endpoint
          </Button>
        }
      >
        {registry.endpoints.map((endpoint) => (
          <EndpointCard key={endpoint.name} endpoint={endpoint} />
        ))}
        {registry.endpoints.length === 0 && (
          <Card className="px-4 py-3 text-faint">
            None yet. Add a DGX, or any server that runs vLLM, NIM, SGLang, llama.cpp or Ollama.
          </Card>
        )}
        <MlxSetupCard />
      </Section>
      {dialog === 'fetch' && <ModelDownloadDialog onClose={() => setDialog(null)} />}
      {dialog === 'endpoint' && <EndpointDialog onClose={() => setDialog(null)} />}
    </Page>
  )
}
