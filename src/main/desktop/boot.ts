/** Desktop entry point. Keep this module small: the compile cache applies only to modules loaded after it. */
import { existsSync } from 'node:fs'
import { enableCompileCache, flushCompileCache } from 'node:module'
import { join } from 'node:path'
import { resolveDataPaths } from '../platform/data-paths.ts'

/** Electron does not flush the compile cache on exit, so it is flushed explicitly after this delay. */
const CACHE_FLUSH_DELAY_MS = 3000

const dataPaths = resolveDataPaths()
// `enableCompileCache` would create a missing data directory without owner-only permissions.
if (existsSync(dataPaths.directory)) enableCompileCache(join(dataPaths.directory, 'window', 'compiled'))
setTimeout(flushCompileCache, CACHE_FLUSH_DELAY_MS).unref()
void import('./index.ts')
