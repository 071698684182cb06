import { LRUCache } from 'lru-cache'
import type { Finding } from '../../../shared/privacy/findings.ts'
import type { SensitiveDataScanner } from '../../privacy/sensitive-data-scanner.ts'
import type { Database } from '../../store/database.ts'

const MAX_CACHED_SESSIONS = 50_000
/** Longer than clients retain resumable sessions. */
const RETENTION_MS = 365 * 86_400_000

/**
 * Removes all data derived from the matched value. A `pattern` finding keeps the id prefix, which is the pattern's
 * digest.
 */
function redactFinding({ kind, id }: Finding): Finding {
  return { kind, id: kind === 'pattern' ? id.slice(0, id.indexOf(':') + 1) : kind, preview: '' }
}

/**
 * Persists the finding kinds of each gateway session. They must survive compaction and restarts, because a summary or
 * sub-agent prompt may paraphrase sensitive text in a form that the scanner can't detect.
 */
export class SessionFindings {
  readonly #database: Database
  readonly #cache = new LRUCache<string, Finding[]>({ max: MAX_CACHED_SESSIONS })

  constructor(database: Database) {
    this.#database = database
    database.run('DELETE FROM gateway_marks WHERE at < ?', Date.now() - RETENTION_MS)
  }

  get(sessionId: string): Finding[] {
    const cached = this.#cache.get(sessionId)
    if (cached) return cached
    const sql = "SELECT kind, id, '' AS preview FROM gateway_marks WHERE session = ?"
    const stored = this.#database.all<Finding>(sql, sessionId)
    this.#cache.set(sessionId, stored)
    return stored
  }

  /**
   * Stores `findings` and returns the session's active findings, one per kind or user pattern. `unscreened` findings
   * are returned but not stored.
   */
  add(sessionId: string, findings: Finding[], scanner: SensitiveDataScanner): Finding[] {
    const storedFindings = this.get(sessionId)
    const transientFindings = findings.filter(({ kind }) => kind === 'unscreened').slice(0, 1)
    for (const finding of findings.map(redactFinding)) {
      if (finding.kind === 'unscreened' || storedFindings.some(({ id }) => id === finding.id)) continue
      const row = { session: sessionId, id: finding.id, kind: finding.kind, at: Date.now() }
      this.#database.run('INSERT OR IGNORE INTO gateway_marks VALUES (@session, @id, @kind, @at)', row)
      storedFindings.push(finding)
    }
    return [...storedFindings.filter((finding) => scanner.isFindingActive(finding)), ...transientFindings]
  }
}
