import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { resolveDataPaths } from '../../../src/main/platform/data-paths.ts'
import { Database } from '../../../src/main/store/database.ts'
import { MIGRATIONS } from '../../../src/main/store/migrations/index.ts'
import { searchConversations } from '../../../src/main/store/search.ts'
import { openStore } from '../../../src/main/store/store.ts'
import { packBackup, unpackBackup } from '../../../src/main/transfer/backup-archive.ts'
import { createBackup, restoreBackup } from '../../../src/main/transfer/index.ts'
import { readTables } from '../../fixtures/releases/tables.ts'
import { startTestApp } from '../../support/app.ts'
import { writeZip } from '../../support/chatgpt-export.ts'
import { runCli } from '../../support/cli.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const createDataPaths = () => resolveDataPaths({ TURNOUT_HOME: createTempDirectory() })

test('a backup of a running app restores into an empty or corrupt data directory, but not one in use', async () => {
  const hooks = { 'крючок.ts': 'export default () => {}', '.env': 'KEY=1' }
  const { app, dataPaths, id, sendMessage, getMessages } = await startTestApp({ hooks })
  await sendMessage('Hello')
  const deletedId = app.store.conversations.create().id
  app.store.conversations.delete(deletedId)
  const file = join(createTempDirectory(), 'backup.zip')
  await createBackup(dataPaths, file)
  await expect(createBackup(dataPaths, dataPaths.database)).rejects.toThrow(/own files/)

  const emptyDataPaths = createDataPaths()
  expect(await restoreBackup(emptyDataPaths, file)).toBeNull()
  expect(readdirSync(emptyDataPaths.hooks)).toEqual(readdirSync(dataPaths.hooks).filter((name) => name !== '.env'))
  expect(readFileSync(emptyDataPaths.settings)).toEqual(readFileSync(dataPaths.settings))
  const store = openStore(emptyDataPaths.database)
  expect(store.messages.listByConversation(id)).toEqual(getMessages())
  expect(() => store.conversations.restore(deletedId)).toThrow(/undo timeout .* has expired/)
  const result = await runCli(emptyDataPaths.directory, ['restore', file])
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('another Turnout') })
  store.database.close()

  writeFileSync(emptyDataPaths.database, 'no database')
  const archiveDirectory = await restoreBackup(emptyDataPaths, file)
  expect(readFileSync(join(archiveDirectory, 'turnout.db'), 'utf8')).toBe('no database')
  expect(existsSync(join(archiveDirectory, 'hooks', 'крючок.ts'))).toBe(true)

  const bytes = readFileSync(file)
  bytes[bytes.indexOf('turnout.db') + 500] ^= 0xff
  writeFileSync(file, bytes)
  const before = readdirSync(emptyDataPaths.directory, { recursive: true })
  await expect(restoreBackup(emptyDataPaths, file)).rejects.toThrow(/turnout.db is damaged/)
  expect(readdirSync(emptyDataPaths.directory, { recursive: true })).toEqual(before)
}, 60_000)

test('a backup made by release 0.1.0 restores its settings, hooks and rows, and its database is migrated', async () => {
  const fixturesDirectory = join(import.meta.dirname, '../../fixtures/releases')
  const { conversation: conversationId, tables } = JSON.parse(
    readFileSync(join(fixturesDirectory, '0.1.0.expected'), 'utf8'),
  )
  const dataPaths = createDataPaths()
  await restoreBackup(dataPaths, join(fixturesDirectory, '0.1.0-backup.zip'))

  expect(readFileSync(dataPaths.settings, 'utf8')).toBe('# Настройки\nendpoints: {}\nappearance: { theme: dark }\n')
  expect(readFileSync(join(dataPaths.hooks, 'крючок.ts'), 'utf8')).toBe('export default () => {}\n')
  const scriptPath = join(dataPaths.hooks, 'lib', 'check.sh')
  expect(readFileSync(scriptPath, 'utf8')).toBe('#!/bin/sh\n')
  if (process.platform !== 'win32') expect(statSync(scriptPath).mode & 0o777).toBe(0o700)

  // Read the version with a plain connection, because `Database` would migrate the file itself.
  const connection = new Sqlite(dataPaths.database)
  const schemaVersion = connection.pragma('user_version', { simple: true })
  connection.close()
  expect(schemaVersion).toBe(MIGRATIONS.length)
  const database = new Database(dataPaths.database)
  onTestFinished(() => database.close())
  expect(readTables(database)).toMatchObject(tables)
  expect(JSON.stringify(searchConversations(database, '分岐', 10))).toContain(conversationId)
})

test('unpackBackup reports the cause for an invalid manifest, database, version or entry', async () => {
  const { database } = createDataPaths()
  openStore(database).database.close()
  const validDatabase = readFileSync(database)
  new Sqlite(database).exec('PRAGMA user_version = 999').close()
  const createManifest = (version) => ({ 'turnout-backup.json': JSON.stringify({ version, createdAt: new Date() }) })
  for (const [files, cause] of [
    [{ 'conversations.json': '[]' }, /not a Turnout backup/],
    [createManifest(2), /newer Turnout/],
    [createManifest(1), /no database/],
    [{ ...createManifest(1), 'turnout.db': '' }, /database is damaged/],
    [{ ...createManifest(1), 'turnout.db': readFileSync(database) }, /newer/],
    [{ ...createManifest(1), 'turnout.db': validDatabase, 'hooks/../../out.ts': 'x' }, /unexpected entry|unsafe/i],
  ] as const) {
    const directory = createTempDirectory()
    const file = await writeZip(join(directory, 'b.zip'), files)
    await expect(unpackBackup({ file, targetDirectory: createTempDirectory() }, () => {})).rejects.toThrow(cause)
  }
})

test('a backup contains no text from deleted conversations', async () => {
  const { app, dataPaths, id } = await startTestApp()
  for (let index = 0; index < 200; index++) {
    const commonFields = { id: `m${index}`, conversation: id, parent: null, turn: 't', role: 'default', session: 's' }
    app.store.messages.save({ ...commonFields, kind: 'user', createdAt: index, text: `xylophonist ${index}` })
  }
  app.store.conversations.delete(id)
  const [file, targetDirectory] = [join(createTempDirectory(), 'backup.zip'), createTempDirectory()]
  await createBackup(dataPaths, file)
  await unpackBackup({ file, targetDirectory }, () => {})
  expect(readFileSync(join(targetDirectory, 'turnout.db')).includes('lophonist')).toBe(false)
})

test('a backup can be aborted while purging deleted conversations from its database copy', async () => {
  const { app, dataPaths, id, sendMessage } = await startTestApp()
  await sendMessage('xylophonist')
  app.store.conversations.delete(id)
  const [tempDirectory, targetPath] = [createTempDirectory(), join(createTempDirectory(), 'backup.zip')]
  const abortOnProgress = () => {
    throw new Error('stopped')
  }
  await expect(packBackup({ dataPaths, tempDirectory, targetPath }, abortOnProgress)).rejects.toThrow('stopped')
  expect(
    readdirSync(tempDirectory)
      .map((name) => readFileSync(join(tempDirectory, name), 'latin1'))
      .join(),
  ).toContain('lophonist')
  expect(existsSync(targetPath)).toBe(false)
})

test('a backup aborted during compression reports no further progress', async () => {
  const { dataPaths } = await startTestApp()
  let progressCount = 0
  const abortOnProgress = (fraction) => {
    if (fraction === 0) return
    progressCount++
    throw new Error('stopped')
  }
  const targetPath = join(createTempDirectory(), 'backup.zip')
  await expect(
    packBackup({ dataPaths, tempDirectory: createTempDirectory(), targetPath }, abortOnProgress),
  ).rejects.toThrow('stopped')
  expect(progressCount).toBe(1)
})
