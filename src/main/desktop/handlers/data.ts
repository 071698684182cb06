import { dialog, app as electron } from 'electron'
import type { dataRequests, TransferState } from '../../../shared/ipc/data.ts'
import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import type { App } from '../../app.ts'
import { removeOrphanedFiles } from '../../platform/atomic-write.ts'
import type { DataPaths } from '../../platform/data-paths.ts'
import type { BackupManifest } from '../../transfer/backup-archive.ts'
import { createBackup, finishRestore, importChatGpt, saveConversation, stageRestore } from '../../transfer/index.ts'
import type { TransferJobOptions } from '../../transfer/transfer-job.ts'
import { pushToRenderer } from '../ipc.ts'

const FILE_TYPES = {
  markdown: { name: 'Markdown', extensions: ['md'] },
  json: { name: 'JSON', extensions: ['json'] },
  backup: { name: 'Turnout backup', extensions: ['zip'] },
  chatGpt: { name: 'ChatGPT export', extensions: ['zip', 'json'] },
}
const MAX_FILE_NAME_LENGTH = 60

function toFileName(title: string): string {
  const sanitizedTitle = title.replace(/[\p{Cc}\s<>:"/\\|?*.]+/gu, ' ').trim()
  return [...sanitizedTitle].slice(0, MAX_FILE_NAME_LENGTH).join('') || 'Conversation'
}

async function confirmRestore({ createdAt }: BackupManifest): Promise<boolean> {
  const { response } = await dialog.showMessageBox({
    type: 'warning',
    message: `Restore the backup of ${new Date(createdAt).toLocaleString()}?`,
    detail:
      'Turnout will restart. Your present conversations, settings and hooks move to the “set-aside” folder in the data folder.\n\nA backup’s hooks and MCP servers run on this computer, so restore only one that you trust.',
    buttons: ['Cancel', 'Restore and restart'],
    defaultId: 0,
    cancelId: 0,
  })
  return response === 1
}

/** Completes, at startup, a restore that `data.restore` staged before the restart. */
export function applyPendingRestore(dataPaths: DataPaths): void {
  try {
    finishRestore(dataPaths)
  } catch (error) {
    dialog.showErrorBox('The backup was not restored', `${getErrorMessage(error)}\n\nYour data is as it was.`)
  }
}

export function createDataHandlers({ dataPaths, store }: App): RequestHandlers<typeof dataRequests> {
  removeOrphanedFiles(dataPaths.directory)
  let state: TransferState = { running: null }
  let abortController = new AbortController()

  function setRunningTransfer(running: TransferState['running']): void {
    state = { running }
    pushToRenderer('transfer', state)
  }

  async function runExclusiveTransfer<Result>(
    kind: NonNullable<TransferState['running']>['kind'],
    runTransfer: (transferOptions: TransferJobOptions) => Promise<Result>,
  ): Promise<Result | null> {
    if (state.running) throw new Error(`Wait for the ${state.running.kind} to finish.`)
    abortController = new AbortController()
    setRunningTransfer({ kind, progress: null })
    try {
      return await runTransfer({
        signal: abortController.signal,
        onProgress: (progress) => setRunningTransfer({ kind, progress }),
      })
    } catch (error) {
      if (abortController.signal.aborted) return null
      throw error
    } finally {
      setRunningTransfer(null)
    }
  }

  return {
    'data.getState': () => state,
    'data.export': async ({ id, format }) => {
      const { canceled, filePath } = await dialog.showSaveDialog({
        title: 'Export conversation',
        defaultPath: `${toFileName(store.conversations.get(id).title)}.${FILE_TYPES[format].extensions[0]}`,
        filters: [FILE_TYPES[format]],
      })
      if (canceled) return null
      await saveConversation(dataPaths, id, format, filePath)
      return filePath
    },
    'data.backUp': async () => {
      const { canceled, filePath } = await dialog.showSaveDialog({
        title: 'Back up everything',
        // The `sv` locale formats the local date as ISO 8601 (`YYYY-MM-DD`).
        defaultPath: `turnout-backup-${new Date().toLocaleDateString('sv')}.zip`,
        filters: [FILE_TYPES.backup],
      })
      return canceled
        ? null
        : runExclusiveTransfer('backup', (transferOptions) =>
            createBackup(dataPaths, filePath, transferOptions).then(() => filePath),
          )
    },
    'data.restore': async () => {
      const { filePaths } = await dialog.showOpenDialog({ title: 'Restore a backup', filters: [FILE_TYPES.backup] })
      const [file] = filePaths
      if (
        file &&
        (await runExclusiveTransfer('restore', (transferOptions) =>
          stageRestore(dataPaths, file, confirmRestore, transferOptions),
        ))
      ) {
        electron.relaunch()
        electron.quit()
      }
      return null
    },
    'data.import': async () => {
      const { filePaths } = await dialog.showOpenDialog({
        title: 'Import from ChatGPT',
        properties: ['openFile', 'multiSelections'],
        filters: [FILE_TYPES.chatGpt],
      })
      return filePaths.length === 0
        ? null
        : runExclusiveTransfer('import', (transferOptions) => importChatGpt(dataPaths, filePaths, transferOptions))
    },
    'data.stopImport': () => {
      if (state.running?.kind === 'import') abortController.abort()
    },
  }
}
