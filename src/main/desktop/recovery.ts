import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { dialog, app as electron, Menu, shell } from 'electron'
import type { RequestHandlers } from '../../shared/ipc/define-request.ts'
import { type IpcRequests, ipcRequests } from '../../shared/ipc/index.ts'
import type { RecoveryState, recoveryRequests } from '../../shared/ipc/recovery.ts'
import type { App } from '../app.ts'
import { closeAbandonedTurns } from '../chat/turn-recovery.ts'
import { LabelRecorder } from '../labels/label-recorder.ts'
import type { DataPaths } from '../platform/data-paths.ts'
import { openConnection } from '../store/connection.ts'
import { createDataDirectory } from '../store/data-directory.ts'
import { LeaseStore } from '../store/lease-store.ts'
import { replaceDatabase, restoreUpgradeBackup } from '../store/replace-database.ts'
import { StoreError } from '../store/store-error.ts'
import { getUpgradeBackupTime } from '../store/upgrade-backup.ts'
import { restoreBackup } from '../transfer/index.ts'
import { pushToRenderer } from './ipc.ts'
import { registerRequestHandlers } from './request-dispatcher.ts'

/** Must exceed the interval at which a running turn renews its lease. */
const HEARTBEAT_WAIT_MS = 3000

interface RunningApp {
  app: App
  close(): Promise<void>
}

/**
 * Closes turns that ended while the database was not writable. Their unreleased leases would block their conversations.
 */
async function closeOrphanedTurns({ store, log }: App): Promise<void> {
  if (!store.database.get('SELECT 1 FROM leases')) return
  // A new `LeaseStore` has a different owner id, so it treats any lease not renewed within `HEARTBEAT_WAIT_MS` as
  // abandoned.
  const leases = new LeaseStore(store.database)
  leases.findAbandonedLeases(-Infinity)
  await sleep(HEARTBEAT_WAIT_MS)
  closeAbandonedTurns({ store: { ...store, leases }, labels: new LabelRecorder(store.database, log) })
  pushToRenderer('conversations', { isExternal: true })
}

function restartApp(): void {
  electron.relaunch()
  electron.exit()
}

/**
 * Creates the IPC handlers of the recovery screen. `startupResult` is either the error that prevented startup or the
 * running app, whose database errors are then reported.
 */
export function createRecoveryHandlers(
  dataPaths: DataPaths,
  startupResult: StoreError | RunningApp,
): RequestHandlers<typeof recoveryRequests> {
  let storeError = startupResult instanceof StoreError ? startupResult : null
  let runningApp = startupResult instanceof StoreError ? null : startupResult

  function getRecoveryState(): RecoveryState | null {
    if (!storeError) return null
    const { kind, title, advice, detail } = storeError
    const { database } = dataPaths
    return {
      cause: kind,
      title,
      advice,
      detail,
      database,
      running: runningApp !== null,
      copiedAt: getUpgradeBackupTime(database),
    }
  }

  function setStoreError(nextError: StoreError | null): void {
    storeError = nextError
    pushToRenderer('recovery', getRecoveryState())
  }

  runningApp?.app.store.database.errors.subscribe(
    (newError) => newError.kind !== storeError?.kind && setStoreError(newError),
  )

  async function promptForBackupRestore(): Promise<(() => Promise<unknown>) | null> {
    const [file] = (await dialog.showOpenDialog({ title: 'Restore a backup', properties: ['openFile'] })).filePaths
    return file ? () => replaceDatabase(dataPaths.database, () => restoreBackup(dataPaths, file)) : null
  }

  return {
    'recovery.getState': getRecoveryState,
    'recovery.reveal': () => {
      let existingPath = dataPaths.database
      while (!existsSync(existingPath) && existingPath !== dirname(existingPath)) existingPath = dirname(existingPath)
      shell.showItemInFolder(existingPath)
    },
    'recovery.retry': async () => {
      try {
        if (runningApp) {
          runningApp.app.store.database.assertWritable()
          await closeOrphanedTurns(runningApp.app)
          return setStoreError(null)
        }
        createDataDirectory(dataPaths)
        openConnection(dataPaths.database).close()
        restartApp()
      } catch (error) {
        if (!(error instanceof StoreError)) throw error
        setStoreError(error)
        throw new Error(`${error.title}, so Turnout can't go on yet.`)
      }
    },
    'recovery.replaceDatabase': async ({ source }) => {
      if (!storeError) throw new Error('Cannot replace the database: no database error is active.')
      const runReplacement =
        source === 'backup'
          ? await promptForBackupRestore()
          : () => (source === 'copy' ? restoreUpgradeBackup : replaceDatabase)(dataPaths.database)
      if (!runReplacement) return
      const appToClose = runningApp
      runningApp = null
      setStoreError(storeError)
      await appToClose?.close()
      await runReplacement()
      restartApp()
    },
  }
}

/** Registers only the recovery handlers. Every other IPC request rejects with `storeError`. */
export function startRecoveryMode(dataPaths: DataPaths, storeError: StoreError): void {
  const firstMenuRole = process.platform === 'darwin' ? 'appMenu' : 'fileMenu'
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([{ role: firstMenuRole }, { role: 'editMenu' }, { role: 'windowMenu' }]),
  )
  const rejectingHandlers = Object.fromEntries(
    Object.keys(ipcRequests).map((name) => [name, () => Promise.reject(storeError)]),
  )
  registerRequestHandlers({
    ...rejectingHandlers,
    ...createRecoveryHandlers(dataPaths, storeError),
  } as RequestHandlers<IpcRequests>)
}
