import { statSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import type { ImportSummary } from '../../shared/chat/import-summary.ts'
import type { ConversationFormat } from '../../shared/ipc/data.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { writeFileAtomically } from '../platform/atomic-write.ts'
import type { DataPaths } from '../platform/data-paths.ts'
import { createDataDirectory } from '../store/data-directory.ts'
import { resolveOutputPath, withTransferDirectory } from './paths.ts'
import { runTransferJob, type TransferJobOptions } from './transfer-job.ts'

export { finishRestore, restoreBackup, stageRestore } from './restore.ts'

export function serializeConversation(dataPaths: DataPaths, id: string, format: ConversationFormat): Promise<string> {
  return runTransferJob('renderConversation', { databasePath: dataPaths.database, id, format }, "Can't export")
}

export async function saveConversation(
  dataPaths: DataPaths,
  id: string,
  format: ConversationFormat,
  path: string,
): Promise<void> {
  const target = resolveOutputPath(dataPaths, path)
  const text = await serializeConversation(dataPaths, id, format)
  const mode = statSync(target, { throwIfNoEntry: false })?.mode
  await writeFileAtomically(dataPaths.directory, target, (partialPath) =>
    writeFile(partialPath, text, { mode, flush: true }),
  ).catch((error) => {
    throw new Error(`Can't write ${path}: ${getErrorMessage(error)}`, { cause: error })
  })
}

export async function createBackup(dataPaths: DataPaths, path: string, jobOptions?: TransferJobOptions): Promise<void> {
  await writeFileAtomically(dataPaths.directory, resolveOutputPath(dataPaths, path), (targetPath) =>
    withTransferDirectory(dataPaths, (tempDirectory) =>
      runTransferJob('packBackup', { dataPaths, tempDirectory, targetPath }, `Can't back up to ${path}`, jobOptions),
    ),
  )
}

/** Each of `paths` is an export's zip file, its extracted directory or a conversations JSON file. */
export function importChatGpt(
  dataPaths: DataPaths,
  paths: string[],
  jobOptions?: TransferJobOptions,
): Promise<ImportSummary> {
  createDataDirectory(dataPaths)
  return runTransferJob('importChatGptFiles', { databasePath: dataPaths.database, paths }, "Can't import", jobOptions)
}
