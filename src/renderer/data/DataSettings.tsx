import { Archive, ArchiveArrowUp, Import, Square } from 'lucide-react'
import type { ReactNode } from 'react'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { Button, Card, FieldRow, Progress, Section } from '../ui/index.ts'
import {
  startBackup,
  startChatGptImport,
  startRestore,
  TRANSFER_STATUS_LABELS,
  useTransfer,
} from './transfer-actions.ts'

export function DataSettings(): ReactNode {
  const runningTransfer = useTransfer((state) => state?.running)
  const buttonProps = { size: 'sm', disabled: Boolean(runningTransfer) } as const
  return (
    <Section title="Data">
      <Card>
        <FieldRow label="Back up" hint="Conversations, labels, settings and hooks in one file. Keys are left out.">
          <Button {...buttonProps} icon={Archive} onClick={startBackup}>
            Back up…
          </Button>
        </FieldRow>
        <FieldRow label="Restore" hint="Restarts Turnout from a backup. What is here now is set aside, not deleted.">
          <Button {...buttonProps} icon={ArchiveArrowUp} onClick={startRestore}>
            Restore…
          </Button>
        </FieldRow>
        <FieldRow label="Import from ChatGPT" hint="Choose the zip that ChatGPT exports. Only what is new is added.">
          <Button {...buttonProps} icon={Import} onClick={startChatGptImport}>
            Import…
          </Button>
        </FieldRow>
        {runningTransfer && (
          <div className="flex h-12 items-center gap-4 px-4">
            <span role="status" className="text-soft">
              {TRANSFER_STATUS_LABELS[runningTransfer.kind]}…
            </span>
            <Progress
              value={runningTransfer.progress}
              label={TRANSFER_STATUS_LABELS[runningTransfer.kind]}
              className="flex-1"
            />
            {runningTransfer.kind === 'import' && (
              <Button size="sm" icon={Square} onClick={() => withErrorToast(callMain('data.stopImport'))}>
                Stop
              </Button>
            )}
          </div>
        )}
      </Card>
    </Section>
  )
}
