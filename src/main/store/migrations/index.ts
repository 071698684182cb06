import type { Database } from 'better-sqlite3'
import { toIndexText } from '../search-tokens.ts'
import { conversations } from './001-conversations.ts'
import { labels } from './002-labels.ts'
import { grants } from './003-grants.ts'
import { routeStates } from './004-route-states.ts'
import { learning } from './005-learning.ts'
import { attachments } from './006-attachments.ts'
import { search } from './007-search.ts'
import { usageTurn } from './008-usage-turn.ts'
import { embeddingModel } from './009-embedding-model.ts'
import { conversationParameters } from './010-conversation-parameters.ts'

/** A migration's version is its 1-based index in this array, and is stored in `user_version` after it is applied. */
export const MIGRATIONS: readonly string[] = [
  conversations,
  labels,
  grants,
  routeStates,
  learning,
  attachments,
  search,
  usageTurn,
  embeddingModel,
  conversationParameters,
]

export class UnsupportedSchemaVersionError extends Error {}

export function getSchemaVersion(database: Database): number {
  return database.pragma('user_version', { simple: true }) as number
}

/**
 * Applies pending `migrations` in one transaction and returns true if any ran. Calls `createBackup` first unless the
 * database is new.
 */
export function runMigrations(
  database: Database,
  migrations: readonly string[] = MIGRATIONS,
  createBackup?: () => void,
): boolean {
  // The FTS triggers call this SQL function, so every connection that writes must register it.
  database.function('searchable', { deterministic: true }, toIndexText)
  if (getSchemaVersion(database) === migrations.length) return false
  // Reread the version under the write lock, so that only one of several concurrently starting processes migrates.
  return database
    .transaction(() => {
      const currentVersion = getSchemaVersion(database)
      if (currentVersion === migrations.length) return false
      if (currentVersion > migrations.length) {
        throw new UnsupportedSchemaVersionError(
          `schema version is ${currentVersion}; expected at most ${migrations.length}`,
        )
      }
      if (currentVersion > 0) createBackup?.()
      for (const migration of migrations.slice(currentVersion)) database.exec(migration)
      database.pragma(`user_version = ${migrations.length}`)
      return true
    })
    .immediate()
}
