import { DatabaseZap, FolderLock, FolderOpen, HardDrive, RotateCw } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { REPLACEABLE_ERROR_CAUSES, type RecoveryState } from '../../shared/ipc/recovery.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { callMain } from '../state/ipc.ts'
import { Button, Callout, ConfirmDialog } from '../ui/index.ts'

interface RecoveryOption {
  source: 'copy' | 'backup' | 'empty'
  title: string
  description: string
  buttonLabel: string
}

function getRecoveryOptions({ cause, copiedAt }: RecoveryState): RecoveryOption[] {
  if (!REPLACEABLE_ERROR_CAUSES.includes(cause)) return []
  const options: RecoveryOption[] = [
    {
      source: 'backup',
      title: 'Restore a backup',
      description: 'Bring back the conversations, settings and hooks in a backup file.',
      buttonLabel: 'Choose a file…',
    },
    {
      source: 'empty',
      title: 'Start afresh',
      description: 'Begin with no conversations. Your settings and hooks stay.',
      buttonLabel: 'Start afresh',
    },
  ]
  // After a failed upgrade, the pre-upgrade copy equals the database and would fail the same migration.
  if (copiedAt === null || cause === 'upgrade') return options
  const formattedTime = new Date(copiedAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })
  const description = `As of ${formattedTime}, before the last upgrade.`
  return [
    { source: 'copy', title: 'Restore the automatic copy', description, buttonLabel: 'Restore the copy' },
    ...options,
  ]
}

export function RecoveryScreen({ state, onDismiss }: { state: RecoveryState; onDismiss: () => void }): ReactNode {
  const [pendingAction, setPendingAction] = useState<RecoveryOption['source'] | 'retry' | null>(null)
  const [errorMessage, setErrorMessage] = useState<string | null>(null)
  const [optionToConfirm, setOptionToConfirm] = useState<RecoveryOption | null>(null)
  const options = getRecoveryOptions(state)
  const Icon = state.cause === 'full' ? HardDrive : state.cause === 'read_only' ? FolderLock : DatabaseZap

  function runRecoveryAction(action: RecoveryOption['source'] | 'retry'): void {
    setOptionToConfirm(null)
    setErrorMessage(null)
    setPendingAction(action)
    const request =
      action === 'retry' ? callMain('recovery.retry') : callMain('recovery.replaceDatabase', { source: action })
    request.catch((error) => setErrorMessage(getErrorMessage(error))).finally(() => setPendingAction(null))
  }

  return (
    <main aria-labelledby="recovery-title" className="fixed inset-0 z-30 flex overflow-y-auto bg-frame p-8">
      <div className="drag-region fixed inset-x-0 top-0 h-8" />
      <div className="m-auto flex w-full max-w-140 flex-col gap-5">
        <div role="alert">
          <div className="mb-4 grid size-10 place-items-center rounded-lg bg-warning/12 text-warning">
            <Icon className="size-5" />
          </div>
          <h1 id="recovery-title" className="font-semibold text-xl">
            {state.title}
          </h1>
          <p className="mt-1 text-base text-soft">{state.advice}</p>
        </div>
        <div className="wrap-anywhere select-text rounded-lg bg-wash px-3 py-2 font-mono text-soft text-xs">
          <p className="text-ink">{state.database}</p>
          <p>{state.detail}</p>
        </div>
        <div className="flex gap-2">
          <Button
            autoFocus
            variant="primary"
            icon={RotateCw}
            busy={pendingAction === 'retry'}
            disabled={pendingAction !== null}
            onClick={() => runRecoveryAction('retry')}
          >
            Try again
          </Button>
          <Button icon={FolderOpen} onClick={() => void callMain('recovery.reveal')}>
            Show the folder
          </Button>
          {state.running && (
            <Button variant="ghost" className="ml-auto" onClick={onDismiss}>
              Back to Turnout
            </Button>
          )}
        </div>
        {errorMessage && <Callout tone="danger">{errorMessage}</Callout>}
        {options.length > 0 && (
          <section aria-label="Other ways on">
            <ul className="divide-y rounded-lg border bg-canvas shadow-card">
              {options.map((option) => (
                <li key={option.source} className="flex items-center gap-4 px-4 py-3">
                  <div className="flex-1">
                    <p className="font-medium">{option.title}</p>
                    <p className="text-soft">{option.description}</p>
                  </div>
                  <Button
                    busy={pendingAction === option.source}
                    disabled={pendingAction !== null}
                    onClick={() =>
                      option.source === 'backup' ? runRecoveryAction(option.source) : setOptionToConfirm(option)
                    }
                  >
                    {option.buttonLabel}
                  </Button>
                </li>
              ))}
            </ul>
            <p className="mt-2 text-faint text-xs">
              Each of these moves the present database to the folder “set-aside”. It is never deleted.
            </p>
          </section>
        )}
      </div>
      {optionToConfirm && (
        <ConfirmDialog
          title={`${optionToConfirm.title}?`}
          description={`${optionToConfirm.description} The present database is set aside, and Turnout restarts.`}
          confirmLabel={optionToConfirm.buttonLabel}
          onConfirm={() => runRecoveryAction(optionToConfirm.source)}
          onClose={() => setOptionToConfirm(null)}
        />
      )}
    </main>
  )
}
