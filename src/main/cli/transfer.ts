import { extname } from 'node:path'
import { formatImportSummary } from '../../shared/chat/import-summary.ts'
import type { ConversationFormat } from '../../shared/ipc/data.ts'
import { formatPercent } from '../../shared/util/format.ts'
import { type DataPaths, resolveDataPaths } from '../platform/data-paths.ts'
import { createTerminationSignal } from '../platform/termination-signals.ts'
import { openConnection, wasDatabaseCreated } from '../store/connection.ts'
import { openStore } from '../store/store.ts'
import {
  createBackup,
  importChatGpt,
  restoreBackup,
  saveConversation,
  serializeConversation,
} from '../transfer/index.ts'
import type { TransferJobOptions } from '../transfer/transfer-job.ts'
import { logStatus, printOutput, updateStatusLine } from './terminal.ts'

function runWithProgress<Result>(operation: (jobOptions: TransferJobOptions) => Promise<Result>): Promise<Result> {
  const onProgress = (fraction: number): void => updateStatusLine(formatPercent(fraction))
  return operation({ signal: createTerminationSignal(), onProgress }).finally(() => updateStatusLine(''))
}

/** Opens an existing database on the main thread first, because a `StoreError` thrown in a worker loses its type. */
function resolveValidatedDataPaths(): DataPaths {
  const dataPaths = resolveDataPaths()
  if (wasDatabaseCreated(dataPaths.database)) openConnection(dataPaths.database).close()
  return dataPaths
}

function requireExistingDataPaths(): DataPaths {
  const dataPaths = resolveValidatedDataPaths()
  if (!wasDatabaseCreated(dataPaths.database))
    throw new Error(`The data directory "${dataPaths.directory}" has no database yet.`)
  return dataPaths
}

export function listConversations(): void {
  const { conversations, database } = openStore(requireExistingDataPaths().database)
  for (const { id, title } of conversations.list()) printOutput(`${id}  ${title}\n`)
  database.close()
}

export async function exportConversation(
  id: string,
  options: { format?: ConversationFormat; out?: string },
): Promise<void> {
  const { out: outputPath = '', format = extname(outputPath).toLowerCase() === '.json' ? 'json' : 'markdown' } = options
  if (!outputPath) return printOutput(await serializeConversation(requireExistingDataPaths(), id, format))
  await saveConversation(requireExistingDataPaths(), id, format, outputPath)
  logStatus(`Exported to ${outputPath}`)
}

export async function runBackupCommand(file: string): Promise<void> {
  await runWithProgress((jobOptions) => createBackup(requireExistingDataPaths(), file, jobOptions))
  logStatus(`Backed up to ${file}`)
}

export async function runRestoreCommand(file: string): Promise<void> {
  const archiveDirectory = await restoreBackup(resolveDataPaths(), file)
  logStatus(archiveDirectory ? `Restored. The previous data is archived in ${archiveDirectory}` : 'Restored.')
}

export async function importConversations(paths: string[]): Promise<void> {
  const summary = await runWithProgress((jobOptions) => importChatGpt(resolveValidatedDataPaths(), paths, jobOptions))
  for (const errorMessage of summary.errorMessages) logStatus(errorMessage)
  printOutput(`${formatImportSummary(summary)}\n`)
  if (summary.errorMessages.length > 0) process.exitCode = 1
}
