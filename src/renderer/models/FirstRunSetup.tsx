import { type ReactNode, useState } from 'react'
import { getEnabledTiers } from '../../shared/settings/settings.ts'
import { useEndpointRegistry } from '../state/endpoint-registry.ts'
import { useSettings } from '../state/settings.ts'
import { Button, Card } from '../ui/index.ts'
import { AddModelButton } from './AddModelButton.tsx'
import { EndpointDialog } from './EndpointDialog.tsx'
import { JobList } from './JobList.tsx'
import { ModelDownloadDialog } from './ModelDownloadDialog.tsx'
import { MlxSetupCard } from './mlx/MlxSetupCard.tsx'
import { OllamaStatus } from './OllamaStatus.tsx'
import { SuggestedModels } from './SuggestedModels.tsx'
import { useSetup } from './setup-state.ts'

function SetupOptionRow({ title, hint, children }: { title: string; hint: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex items-center gap-4 px-4 py-3">
      <div className="min-w-0 flex-1">
        <p className="font-medium">{title}</p>
        <p className="text-faint text-xs">{hint}</p>
      </div>
      {children}
    </div>
  )
}

/** Rendered instead of an empty conversation until a tier has a model. */
export function FirstRunSetup(): ReactNode {
  const registry = useEndpointRegistry()
  const setup = useSetup()
  const [tier = 'efficient'] = getEnabledTiers(useSettings())
  const [dialog, setDialog] = useState<'fetch' | 'endpoint' | null>(null)
  if (!registry || !setup) return null

  return (
    <section aria-label="First run" className="flex min-h-0 min-w-0 flex-1 overflow-y-auto">
      <div className="m-auto flex w-full max-w-160 flex-col gap-3 px-8 py-10">
        <div className="mb-3">
          <h2 className="font-semibold text-xl">Welcome to Turnout</h2>
          <p className="mt-1 text-base text-soft">
            Easy messages go to a small, quick model and hard ones to a larger one. One model is enough to start.
          </p>
        </div>
        <OllamaStatus setup={setup} />
        <JobList />
        {setup.ollama !== 'unused' && <SuggestedModels setup={setup} primary />}
        <MlxSetupCard />
        <h3 className="mt-4 font-medium text-faint">Other ways to start</h3>
        <Card>
          {registry.endpoints.some(({ models }) => models.length > 0) && (
            <SetupOptionRow title="Use a model that you have" hint="Your endpoints already hold some.">
              <AddModelButton registry={registry} tier={tier} label="Choose a model" />
            </SetupOptionRow>
          )}
          <SetupOptionRow title="Bring your own model" hint="From Ollama’s library, Hugging Face or a folder.">
            <Button size="sm" className="w-24" disabled={setup.ollama !== 'running'} onClick={() => setDialog('fetch')}>
              Get a model
            </Button>
          </SetupOptionRow>
          <SetupOptionRow title="Connect to another machine" hint="A DGX, or any OpenAI-compatible or Ollama server.">
            <Button size="sm" className="w-24" onClick={() => setDialog('endpoint')}>
              Add a DGX
            </Button>
          </SetupOptionRow>
        </Card>
      </div>
      {dialog === 'fetch' && <ModelDownloadDialog onClose={() => setDialog(null)} />}
      {dialog === 'endpoint' && <EndpointDialog onClose={() => setDialog(null)} />}
    </section>
  )
}
