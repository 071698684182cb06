/** The backup format: a zip archive containing a manifest, the database, settings.yaml and the hooks directory. */
import { createReadStream, createWriteStream, existsSync } from 'node:fs'
import { mkdir, readdir, realpath, stat, statfs } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { type FileEntry, TextReader, TextWriter, ZipWriter } from '@zip.js/zip.js/lib/zip-core-native.js'
import Sqlite from 'better-sqlite3'
import { z } from 'zod'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { formatBytes } from '../../shared/util/format.ts'
import type { DataPaths } from '../platform/data-paths.ts'
import { Database } from '../store/database.ts'
import { hasExpiredConversations, purgeExpiredConversations } from '../store/purge.ts'
import { vacuumIntoFile } from '../store/upgrade-backup.ts'
import { NO_WORKER_OPTIONS, withZipEntries } from './zip.ts'

const MANIFEST_FILE = 'turnout-backup.json'
const DATABASE_FILE = 'turnout.db'
const SETTINGS_FILE = 'settings.yaml'
const BACKUP_VERSION = 1
const MAX_MANIFEST_BYTES = 10_000
/** `.env` files are excluded from backups because they may contain API keys. */
const ENV_FILE_PATTERN = /^\.env(\.|$)/

const manifestSchema = z.object({ version: z.int().positive(), createdAt: z.iso.datetime() })
export type BackupManifest = z.infer<typeof manifestSchema>

interface ArchiveEntry {
  name: string
  path: string
  size: number
  mode: number
}

/**
 * Yields the files under `path` recursively, following symlinks. `ancestors` holds the real paths used to detect
 * cycles.
 */
async function* walkFiles(path: string, name: string, ancestors: string[] = []): AsyncGenerator<ArchiveEntry> {
  if (!existsSync(path)) return
  const stats = await stat(path)
  if (stats.isFile()) yield { name, path, size: stats.size, mode: stats.mode }
  const realPath = await realpath(path)
  if (!stats.isDirectory() || ancestors.includes(realPath)) return
  for (const child of await readdir(path)) {
    if (!ENV_FILE_PATTERN.test(child)) yield* walkFiles(join(path, child), `${name}/${child}`, [...ancestors, realPath])
  }
}

/**
 * Copies the database into `tempDirectory`, purges deleted conversations and returns the copy's path. `onProgress` may
 * throw to abort the purge.
 */
function copyDatabase(sourcePath: string, tempDirectory: string, onProgress: (fraction: number) => void): string {
  const copyPath = join(tempDirectory, DATABASE_FILE)
  vacuumIntoFile(sourcePath, copyPath)
  const database = new Database(copyPath)
  try {
    if (!hasExpiredConversations(database, Infinity)) return copyPath
    purgeExpiredConversations(database, Infinity, (operation) => {
      onProgress(0)
      return operation()
    })
    // An in-place VACUUM would create two more copies, one of them in the system temp directory.
    const purgedPath = join(tempDirectory, `clean-${DATABASE_FILE}`)
    vacuumIntoFile(copyPath, purgedPath)
    return purgedPath
  } finally {
    database.close()
  }
}

/** Creates the file at `path` from the output of `writeContent`. Resolves after it is flushed to disk. */
async function writeStreamToFile(
  path: string,
  mode: number,
  writeContent: (sink: WritableStream) => Promise<unknown>,
): Promise<void> {
  const { readable, writable } = new TransformStream()
  const abortController = new AbortController()
  const file = createWriteStream(path, { flags: 'wx', mode, flush: true })
  const writeFinished = pipeline(readable, file, { signal: abortController.signal })
  try {
    await Promise.all([writeFinished, writeContent(writable)])
  } catch (error) {
    abortController.abort()
    throw error
  }
}

export async function packBackup(
  { dataPaths, tempDirectory, targetPath }: { dataPaths: DataPaths; tempDirectory: string; targetPath: string },
  onProgress: (fraction: number) => void,
): Promise<void> {
  const copyPath = copyDatabase(dataPaths.database, tempDirectory, onProgress)
  const files = [
    ...(await Array.fromAsync(walkFiles(copyPath, DATABASE_FILE))),
    ...(await Array.fromAsync(walkFiles(dataPaths.settings, SETTINGS_FILE))),
    ...(await Array.fromAsync(walkFiles(dataPaths.hooks, 'hooks'))),
  ]
  const totalBytes = files.reduce((sum, { size }) => sum + size, 0)
  const manifest: BackupManifest = { version: BACKUP_VERSION, createdAt: new Date().toISOString() }
  await writeStreamToFile(targetPath, 0o600, async (sink) => {
    const zip = new ZipWriter(sink, NO_WORKER_OPTIONS)
    await zip.add(MANIFEST_FILE, new TextReader(JSON.stringify(manifest)))
    let processedBytes = 0
    // Track progress in the stream, because zip.js's `onprogress` would suppress the error thrown to abort the job.
    const trackProgress = (chunk: Buffer): Buffer => {
      processedBytes += chunk.length
      onProgress(processedBytes / totalBytes)
      return chunk
    }
    for (const { name, path, mode } of files) {
      const content = Readable.toWeb(createReadStream(path).map(trackProgress)) as ReadableStream
      await zip.add(name, content, { executable: (mode & 0o100) !== 0 })
    }
    await zip.close()
  })
}

async function readManifest(files: FileEntry[]): Promise<BackupManifest> {
  const entry = files.find(({ filename }) => filename === MANIFEST_FILE)
  if (!entry || entry.uncompressedSize > MAX_MANIFEST_BYTES) throw new Error('it is not a Turnout backup.')
  const manifest = await entry
    .getData(new TextWriter())
    .then((text) => manifestSchema.parse(JSON.parse(text)))
    .catch(() => {
      throw new Error(`its ${MANIFEST_FILE} is damaged.`)
    })
  if (manifest.version > BACKUP_VERSION) {
    throw new Error(
      `it was made by a newer Turnout (backup version ${manifest.version}, expected at most ${BACKUP_VERSION}). Update Turnout first.`,
    )
  }
  return manifest
}

function isAllowedEntry(name: string): boolean {
  if (name === DATABASE_FILE || name === SETTINGS_FILE) return true
  const [rootName, ...segments] = name.split(/[/\\]/)
  return rootName === 'hooks' && segments.length > 0 && segments.every((segment) => !/^[. ]*$/.test(segment))
}

/**
 * Checks the integrity of the database at `path` and migrates it, so that an unusable backup fails before any data is
 * replaced.
 */
function checkDatabase(path: string): void {
  const connection = new Sqlite(path, { fileMustExist: true })
  try {
    const checkResult = connection.pragma('quick_check', { simple: true })
    if (checkResult !== 'ok') throw new Error(String(checkResult))
    connection.prepare('SELECT 1 FROM conversations, messages')
  } catch (error) {
    throw new Error(`its database is damaged (${getErrorMessage(error)}).`)
  } finally {
    connection.close()
  }
  try {
    new Database(path).close()
  } catch (error) {
    throw new Error(getErrorMessage(error).replaceAll(path, 'its database'))
  }
}

/** Extracts the backup `file` into the empty `targetDirectory` and validates its manifest, entries and database. */
export function unpackBackup(
  { file, targetDirectory }: { file: string; targetDirectory: string },
  onProgress: (fraction: number) => void,
): Promise<BackupManifest> {
  return withZipEntries(file, async (entries) => {
    const manifest = await readManifest(entries)
    const files = entries.filter(({ filename }) => filename !== MANIFEST_FILE)
    const unexpectedEntry = files.find(({ filename }) => !isAllowedEntry(filename))
    if (unexpectedEntry)
      throw new Error(`it contains the unexpected entry ${JSON.stringify(unexpectedEntry.filename)}.`)
    if (!files.some(({ filename }) => filename === DATABASE_FILE))
      throw new Error(`it contains no database (expected ${DATABASE_FILE}).`)
    const totalBytes = files.reduce((sum, entry) => sum + entry.uncompressedSize, 0)
    const { bavail, bsize } = await statfs(targetDirectory)
    if (totalBytes > bavail * bsize) {
      throw new Error(`it needs ${formatBytes(totalBytes)}, and the disk has ${formatBytes(bavail * bsize)} free.`)
    }
    let processedBytes = 0
    for (const entry of files) {
      const path = join(targetDirectory, entry.filename)
      await mkdir(dirname(path), { recursive: true })
      await writeStreamToFile(path, entry.executable ? 0o700 : 0o600, (sink) => entry.getData(sink)).catch((error) => {
        throw error.syscall ? error : new Error(`its ${entry.filename} is damaged (${getErrorMessage(error)}).`)
      })
      processedBytes += entry.uncompressedSize
      onProgress(processedBytes / totalBytes)
    }
    checkDatabase(join(targetDirectory, DATABASE_FILE))
    return manifest
  })
}
