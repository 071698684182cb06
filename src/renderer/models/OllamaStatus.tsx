import { Download, Play } from 'lucide-react'
import type { ReactNode } from 'react'
import { OLLAMA_INSTALL_JOB_TITLE, type SetupState } from '../../shared/endpoints/model-setup.ts'
import { generateUniqueName } from '../settings/unique-name.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { editSettings, useSettings } from '../state/settings.ts'
import { Button, Card, Spinner, StatusDot } from '../ui/index.ts'
import { isJobActive } from './setup-state.ts'

const STATUS_TEXTS: Record<SetupState['ollama'], [title: string, hint?: string]> = {
  checking: ['Looking for Ollama…'],
  starting: ['Starting Ollama…'],
  running: ['Ollama is running'],
  missing: [
    'Ollama isn’t installed',
    'It runs models on this machine. Turnout can install a private copy, which needs no administrator.',
  ],
  stopped: ['Ollama isn’t running', 'It starts again when a chat needs it.'],
  unused: ['Ollama is not among your endpoints', 'Add it to run models on this machine.'],
}

function OllamaActionButton({ setup }: { setup: SetupState }): ReactNode {
  const { endpoints } = useSettings()
  if (setup.ollama === 'stopped') {
    return (
      <Button icon={Play} onClick={() => withErrorToast(callMain('setup.check'))}>
        Start Ollama
      </Button>
    )
  }
  if (setup.ollama === 'unused') {
    const name = generateUniqueName('local', Object.keys(endpoints ?? {}))
    return (
      <Button onClick={() => editSettings({ path: ['endpoints', name], value: { kind: 'ollama' } })}>Add Ollama</Button>
    )
  }
  if (setup.ollama !== 'missing') return null
  const isInstalling = setup.jobs.some((job) => job.title === OLLAMA_INSTALL_JOB_TITLE && isJobActive(job))
  return (
    <Button
      variant="primary"
      icon={Download}
      busy={isInstalling}
      onClick={() => withErrorToast(callMain('setup.install'))}
    >
      Install Ollama
    </Button>
  )
}

export function OllamaStatus({ setup }: { setup: SetupState }): ReactNode {
  const [title, defaultHint] = STATUS_TEXTS[setup.ollama]
  const hint = setup.errorMessage ?? defaultHint
  return (
    <Card>
      <div className="flex items-center gap-3 px-4 py-3">
        <span className="grid w-3.5 shrink-0 place-items-center text-faint">
          {setup.ollama === 'checking' || setup.ollama === 'starting' ? (
            <Spinner />
          ) : (
            <StatusDot tone={setup.ollama === 'running' ? 'success' : 'warning'} />
          )}
        </span>
        <div role="status" className="min-w-0 flex-1">
          <p className="font-medium">{title}</p>
          {hint && <p className="wrap-anywhere text-faint text-xs">{hint}</p>}
        </div>
        <OllamaActionButton setup={setup} />
      </div>
    </Card>
  )
}
