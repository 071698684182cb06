import { formatImportSummary } from '../../shared/chat/import-summary.ts'
import type { ConversationFormat } from '../../shared/ipc/data.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { openPage, useNavigation } from '../state/navigation.ts'
import { createSyncedStore } from '../state/synced-store.ts'
import { showToast } from '../state/toasts.ts'

export const TRANSFER_STATUS_LABELS = { backup: 'Backing up', restore: 'Checking the backup', import: 'Importing' }

export const useTransfer = createSyncedStore('transfer', callMain('data.getState'))

// Menu commands can start a transfer from any page, but only the Settings page displays progress, so show a toast on
// other pages.
useTransfer.subscribe((state, previousState) => {
  if (!state?.running || previousState?.running || useNavigation.getState().page === 'settings') return
  showToast(`${TRANSFER_STATUS_LABELS[state.running.kind]}…`, {
    action: { label: 'Show progress', onClick: () => openPage('settings') },
  })
})

export async function exportConversation(id: string, format: ConversationFormat): Promise<void> {
  const path = await withErrorToast(callMain('data.export', { id, format }))
  if (path) showToast(`Exported to ${path}`)
}

export async function startBackup(): Promise<void> {
  const path = await withErrorToast(callMain('data.backUp'))
  if (path) showToast(`Backed up to ${path}`)
}

export async function startRestore(): Promise<void> {
  await withErrorToast(callMain('data.restore'))
}

export async function startChatGptImport(): Promise<void> {
  const importSummary = await withErrorToast(callMain('data.import'))
  if (!importSummary) return
  const [firstError] = importSummary.errorMessages
  if (firstError) showToast(`${formatImportSummary(importSummary)} The first: ${firstError}`, { isError: true })
  else showToast(formatImportSummary(importSummary))
}
