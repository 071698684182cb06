import { spawnSync } from 'node:child_process'
import { copyFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import manifest from '../../../package.json' with { type: 'json' }
import { ExampleStore } from '../../../src/main/learning/example-store.ts'
import { LearnerStore } from '../../../src/main/learning/learner-store.ts'
import { openConnection } from '../../../src/main/store/connection.ts'
import { Database } from '../../../src/main/store/database.ts'
import { MIGRATIONS } from '../../../src/main/store/migrations/index.ts'
import { searchConversations } from '../../../src/main/store/search.ts'
import { readTables } from '../../fixtures/releases/tables.ts'
import { createScriptedDataPaths, openTestApp } from '../../support/app.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const FIXTURES_DIRECTORY = join(import.meta.dirname, '../../fixtures/releases')
const versions = readdirSync(FIXTURES_DIRECTORY).flatMap((name) => name.match(/^(.+)\.sqlite$/)?.[1] ?? [])

test('a database fixture exists for the current package version', () => {
  expect(versions).toContain(manifest.version)
})

test.each(versions)('the database of version %s migrates without data loss and accepts a new turn', async (version) => {
  const {
    conversation: conversationId,
    timeline,
    tables,
  } = JSON.parse(readFileSync(join(FIXTURES_DIRECTORY, `${version}.expected`), 'utf8'))
  const { dataPaths } = await createScriptedDataPaths()
  copyFileSync(join(FIXTURES_DIRECTORY, `${version}.sqlite`), dataPaths.database)
  const [database, newDatabase] = [
    new Database(dataPaths.database),
    new Database(join(dataPaths.directory, 'fresh.db')),
  ]
  expect(readTables(database)).toMatchObject(tables)
  expect(database.get('PRAGMA integrity_check')).toEqual({ integrity_check: 'ok' })
  expect(database.all('PRAGMA foreign_key_check')).toEqual([])
  expect(database.get('PRAGMA user_version')).toEqual({ user_version: MIGRATIONS.length })
  expect(JSON.stringify(searchConversations(database, '分岐', 10))).toContain(conversationId)
  // Fails if a released migration has been modified.
  const schemaSql = 'SELECT name, sql FROM sqlite_schema ORDER BY name'
  expect(database.all(schemaSql)).toEqual(newDatabase.all(schemaSql))
  database.close()
  newDatabase.close()

  const { app } = openTestApp(dataPaths)
  expect(app.chat.getView(conversationId).messages).toMatchObject(timeline)
  app.store.leases.releaseLease('queued')
  expect(await app.chat.sendMessage(conversationId, 'code: and then?')).toMatchObject({ error: null })
})

test('the vectors and fits of 0.1.0 are retained, and marked for recomputation with the current embedding model', () => {
  const path = join(createTempDirectory(), 'turnout.db')
  copyFileSync(join(FIXTURES_DIRECTORY, '0.1.0.sqlite'), path)
  const connection = openConnection(path, MIGRATIONS.slice(0, 7))
  connection.exec(`UPDATE learners SET kind = 'role', pair = '', changes = 0, revision = 5 WHERE id = 99;
    UPDATE fits SET status = 'accepted', whole = '{}', trial = '{}'`)
  connection.close()

  const database = new Database(path)
  const [learnerStore, exampleStore] = [new LearnerStore(database), new ExampleStore(database)]
  expect(learnerStore.find('role', '')).toMatchObject({ changes: 0, erasures: 0, revision: 5 })
  expect(learnerStore.getLiveFitId('role', '')).toBeUndefined()
  expect(learnerStore.hasStaleFit(99)).toBe(true)
  expect(exampleStore.listUnembeddedExamples(99)).toMatchObject([{ text: 'What is a turnout?' }])
  expect(exampleStore.listCorrections()).toEqual([{ digest: 'd', role: 'code-worker', vector: null }])
  database.close()
})

test('make.ts writes a fixture of the current schema, and refuses to overwrite it', () => {
  const outputDirectory = createTempDirectory()
  const runScript = () =>
    spawnSync(process.execPath, [join(FIXTURES_DIRECTORY, 'make.ts'), outputDirectory], { encoding: 'utf8' })
  const file = join(outputDirectory, manifest.version)
  expect(runScript()).toMatchObject({ status: 0, stderr: '' })
  const databaseBytes = readFileSync(`${file}.sqlite`)
  expect(runScript()).toMatchObject({ status: 1, stderr: expect.stringContaining('already exists') })
  expect(readFileSync(`${file}.sqlite`).equals(databaseBytes)).toBe(true)

  const database = new Database(`${file}.sqlite`)
  expect(readTables(database)).toEqual(JSON.parse(readFileSync(`${file}.expected`, 'utf8')).tables)
  database.close()
})
