import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { resolveDataPaths } from '../../../src/main/platform/data-paths.ts'
import { getMarkerPath, openConnection } from '../../../src/main/store/connection.ts'
import { Database } from '../../../src/main/store/database.ts'
import { MIGRATIONS } from '../../../src/main/store/migrations/index.ts'
import { replaceDatabase, restoreUpgradeBackup } from '../../../src/main/store/replace-database.ts'
import { getUpgradeBackupPath, getUpgradeBackupTime } from '../../../src/main/store/upgrade-backup.ts'
import { createBackup, restoreBackup } from '../../../src/main/transfer/index.ts'
import { startTestApp } from '../../support/app.ts'
import { runCli } from '../../support/cli.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'
import { mountTempFileSystem } from '../../support/temp-file-system.ts'

function createDatabaseFile(directory = createTempDirectory(), migrations = MIGRATIONS) {
  const path = join(directory, 'turnout.db')
  const connection = openConnection(path, migrations)
  connection.exec("INSERT INTO conversations (id, title, created_at, updated_at) VALUES ('c', 'Kept', 1, 1)")
  connection.close()
  return path
}
const readTitles = (path) => {
  const connection = new Sqlite(path)
  const rows = connection.prepare('SELECT title FROM conversations').pluck().all()
  connection.close()
  return rows
}
const matchStoreError = (kind) => expect.objectContaining({ kind })

test.each([
  ['empty', 'missing', (path) => truncateSync(path, 0)],
  ['truncated to one byte', 'missing', (path) => truncateSync(path, 1)],
  ['truncated to one page', 'damaged', (path) => truncateSync(path, 4096)],
  ['truncated to half its size', 'damaged', (path) => truncateSync(path, statSync(path).size / 2)],
  ['overwritten', 'damaged', (path) => writeFileSync(path, 'x'.repeat(9000))],
  ['from a newer version', 'newer', (path) => new Sqlite(path).exec('PRAGMA user_version = 999').close()],
])(
  'a database that is %s fails to open, and replaceDatabase archives it unmodified',
  async (_description, kind, corruptFile) => {
    const path = createDatabaseFile()
    corruptFile(path)
    const before = readFileSync(path)
    expect(() => new Database(path)).toThrow(matchStoreError(kind))
    const archiveDirectory = await replaceDatabase(path)
    expect(readFileSync(join(archiveDirectory, 'turnout.db')).equals(before)).toBe(true)
    expect(readTitles(path)).toEqual([])
  },
)

test('reports a missing database if the marker file or the WAL exists', () => {
  const path = createDatabaseFile()
  rmSync(path)
  expect(() => new Database(path)).toThrow(matchStoreError('missing'))
  rmSync(getMarkerPath(path))
  writeFileSync(`${path}-wal`, 'last writes')
  expect(() => new Database(path)).toThrow(matchStoreError('missing'))
  expect(readdirSync(dirname(path))).toEqual(['turnout.db-wal'])
})

test('a migration creates a backup that can be restored and is deleted after expiry', async () => {
  const path = createDatabaseFile(createTempDirectory(), MIGRATIONS.slice(0, 1))
  expect(getUpgradeBackupTime(path)).toBeNull()
  openConnection(path).close()
  expect(getUpgradeBackupTime(path)).not.toBeNull()
  truncateSync(path, 0)
  await restoreUpgradeBackup(path)
  expect(readTitles(path)).toEqual(['Kept'])
  utimesSync(getUpgradeBackupPath(path), 1, 1)
  openConnection(path).close()
  expect(existsSync(getUpgradeBackupPath(path))).toBe(false)
})

test('restoring a backup replaces a truncated database', async () => {
  const dataPaths = resolveDataPaths({ TURNOUT_HOME: dirname(createDatabaseFile()) })
  const file = join(createTempDirectory(), 'backup.zip')
  await createBackup(dataPaths, file)
  truncateSync(dataPaths.database, 0)
  await replaceDatabase(dataPaths.database, () => restoreBackup(dataPaths, file))
  expect(readTitles(dataPaths.database)).toEqual(['Kept'])
})

test('a failed migration or restore leaves the database file unchanged', async () => {
  const path = createDatabaseFile()
  const before = readFileSync(path)
  expect(() => openConnection(path, [...MIGRATIONS, 'DELETE FROM conversations', 'nonsense'])).toThrow(
    matchStoreError('upgrade'),
  )
  await expect(replaceDatabase(path, () => writeFileSync(path, 'x'.repeat(9000)))).rejects.toThrow('damaged')
  expect(readFileSync(path).equals(before)).toBe(true)
})

test('sending a message throws when the disk is full, and succeeds after space is freed', async () => {
  const { app, sendMessage, getMessages } = await startTestApp()
  const { database } = app.store
  const errorKinds = []
  database.errors.subscribe(({ kind }) => errorKinds.push(kind))
  const text = `code: ${'long '.repeat(9000)}`
  database.get('PRAGMA max_page_count = 1')
  expect(() => sendMessage(text)).toThrow('The disk is full')
  expect(errorKinds).toEqual(['full'])
  database.get('PRAGMA max_page_count = 100000')
  await sendMessage(text)
  expect(getMessages()[0].text).toBe(text)
})

test('corruption not detected on open is reported by the first query that reads it', () => {
  const path = createDatabaseFile()
  writeFileSync(path, readFileSync(path).fill(0xff, 4096, 8192))
  expect(() => new Database(path).all('SELECT * FROM conversations')).toThrow(matchStoreError('damaged'))
})

test('a migration fails with kind full on a full disk and read_only on a read-only disk', ({
  skip,
  onTestFinished,
}) => {
  const disk = mountTempFileSystem() ?? skip('mounting a temporary file system is not permitted')
  onTestFinished(disk.unmountDisk)
  const path = createDatabaseFile(disk.directory, MIGRATIONS.slice(0, 1))
  disk.fillDisk()
  expect(() => new Database(path)).toThrow(matchStoreError('full'))
  disk.freeSpace()
  disk.remountDisk('ro')
  expect(() => new Database(path)).toThrow(matchStoreError('read_only'))
  disk.remountDisk('rw')
  expect(readTitles(path)).toEqual(['Kept'])
})

const COMMANDS = ['chat hello', 'route', 'labels export', 'conversations export id', 'conversations import file']

test.each(COMMANDS)('%s reports a truncated database with a recovery hint', async (command) => {
  const path = createDatabaseFile()
  truncateSync(path, 0)
  const { code, stderr } = await runCli(dirname(path), command.split(' '))
  expect(code).toBe(1)
  expect(stderr).toMatch(/The database is missing or empty.*\n.*restore a backup/)
})
