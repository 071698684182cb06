import { serveJob } from '../platform/workers/serve-job.ts'
import { Database } from './database.ts'
import { purgeExpiredConversations } from './purge.ts'
import { createWriteThrottle } from './write-throttle.ts'

serveJob<string, null>((path, onProgress) => {
  const database = new Database(path)
  const runThrottledWrite = createWriteThrottle(database, { always: true })
  try {
    return purgeExpiredConversations(database, Date.now(), (operation) => {
      const hasMore = runThrottledWrite(operation)
      if (hasMore) onProgress(null)
      return hasMore
    })
  } finally {
    database.close()
  }
})
