import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { Database } from '../../../src/main/store/database.ts'
import { LeaseStore } from '../../../src/main/store/lease-store.ts'
import { runMigrations } from '../../../src/main/store/migrations/index.ts'
import { openStore } from '../../../src/main/store/store.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

const createDatabasePath = () => join(createTempDirectory(), 'turnout.db')

test('a new database uses WAL journal mode', () => {
  expect(new Database(createDatabasePath()).get('PRAGMA journal_mode')).toEqual({ journal_mode: 'wal' })
})

test('applies only pending migrations, and rolls back if one fails', () => {
  const database = new Sqlite(':memory:')
  const migrations = ['CREATE TABLE t (a)', 'INSERT INTO t VALUES (1)']
  runMigrations(database, migrations.slice(0, 1))
  runMigrations(database, migrations)
  expect(() => runMigrations(database, [...migrations, 'INSERT INTO t VALUES (2)', 'nonsense'])).toThrow()
  expect([
    database.prepare('SELECT a FROM t').pluck().all(),
    database.pragma('user_version', { simple: true }),
  ]).toEqual([[1], 2])
})

test('rejects a database with a newer schema version', () => {
  const path = createDatabasePath()
  new Database(path).run('PRAGMA user_version = 999')
  expect(() => new Database(path)).toThrow('newer Turnout')
})

test('rejects a non-SQLite file with its path and does not modify it', () => {
  const path = createDatabasePath()
  writeFileSync(path, 'precious '.repeat(100))
  expect(() => new Database(path)).toThrow(path)
  expect(readFileSync(path, 'utf8')).toBe('precious '.repeat(100))
})

test("a running process's lease is abandoned only after an observed heartbeat timeout, regardless of its timestamp", () => {
  const { database, conversations, leases } = openStore(createDatabasePath())
  leases.requestLease({ turnId: 't', conversationId: conversations.create().id, text: null })
  database.run('UPDATE leases SET heartbeat_at = 1')
  const observer = new LeaseStore(database)
  expect(observer.findAbandonedLeases(0)).toEqual([])
  expect(leases.renewLease('t')).toBe(true)
  expect(observer.findAbandonedLeases(40_000)).toEqual([])
  expect(observer.findAbandonedLeases(80_000)).toMatchObject([{ turnId: 't' }])
})
