import { createReadStream } from 'node:fs'
import { open, readdir, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { JSONParser } from '@streamparser/json'
import { getErrorMessage } from '../../../../shared/util/errors.ts'
import { formatBytes } from '../../../../shared/util/format.ts'
import { withZipEntries } from '../../zip.ts'

const MAX_EXPORT_BYTES = 10e9
const MAX_CONVERSATION_BYTES = 100e6
const CONVERSATIONS_FILE = /(^|[/\\])conversations(-\d+)?\.json$/i
const NOT_AN_ARRAY_MESSAGE = 'it is not a JSON array of ChatGPT conversations.'

interface ByteSource {
  size: number
  pipeTo(sink: WritableStream<Uint8Array>): Promise<unknown>
}

async function isZipFile(path: string): Promise<boolean> {
  await using file = await open(path)
  return (await file.read(Buffer.alloc(2), 0, 2, 0)).buffer.toString() === 'PK'
}

async function createFileSource(path: string): Promise<ByteSource> {
  return { size: (await stat(path)).size, pipeTo: (sink) => Readable.toWeb(createReadStream(path)).pipeTo(sink) }
}

async function withSources(path: string, consumeSources: (sources: ByteSource[]) => Promise<void>): Promise<void> {
  if ((await stat(path)).isDirectory()) {
    const names = (await readdir(path)).filter((name) => CONVERSATIONS_FILE.test(name)).sort()
    return consumeSources(await Promise.all(names.map((name) => createFileSource(join(path, name)))))
  }
  if (!(await isZipFile(path))) return consumeSources([await createFileSource(path)])
  return withZipEntries(path, (entries) => {
    const conversationEntries = entries.filter(({ filename }) => CONVERSATIONS_FILE.test(filename))
    return consumeSources(
      conversationEntries.map((entry) => ({ size: entry.uncompressedSize, pipeTo: (sink) => entry.getData(sink) })),
    )
  })
}

/**
 * Parses `source` incrementally and calls `onItem` for each element of the top-level array, without buffering the
 * array.
 */
async function streamJsonArray(
  source: ByteSource,
  onItem: (item: unknown) => void,
  onBytes: (byteCount: number) => void,
): Promise<void> {
  const parser = new JSONParser({ paths: ['$.*'], keepStack: false })
  const decoder = new TextDecoder('utf-8', { fatal: true })
  const items: unknown[] = []
  parser.onValue = ({ value }) => items.push(value)
  let hasStarted = false
  let bufferedBytes = 0
  const parseChunk = (bytes: Uint8Array): void => {
    let text: string
    try {
      text = decoder.decode(bytes, { stream: true })
    } catch {
      throw new Error('it is not UTF-8 text.')
    }
    if (!hasStarted && /^\s*[^\s[]/.test(text)) throw new Error(NOT_AN_ARRAY_MESSAGE)
    hasStarted ||= /\S/.test(text)
    try {
      parser.write(text)
    } catch (error) {
      throw new Error(`it is not valid JSON (${getErrorMessage(error)}).`)
    }
    bufferedBytes = items.length > 0 ? 0 : bufferedBytes + bytes.length
    if (bufferedBytes > MAX_CONVERSATION_BYTES)
      throw new Error(`one conversation exceeds the limit of ${formatBytes(MAX_CONVERSATION_BYTES)}.`)
    for (const item of items.splice(0)) onItem(item)
    onBytes(bytes.length)
  }
  await source.pipeTo(new WritableStream({ write: parseChunk }))
  if (!hasStarted) throw new Error('it is empty.')
  if (!parser.isEnded) throw new Error('it is truncated. Download it again.')
}

/**
 * Calls `onConversation` for each conversation in `path`: an export's zip file, its extracted directory or a
 * conversations JSON file.
 */
export function readChatGptExport(
  path: string,
  onConversation: (raw: unknown) => void,
  onProgress: (fraction: number) => void,
): Promise<void> {
  return withSources(path, async (sources) => {
    if (sources.length === 0)
      throw new Error('it contains no conversations.json. If it contains another zip file, import that.')
    const totalBytes = sources.reduce((sum, { size }) => sum + size, 0)
    if (totalBytes > MAX_EXPORT_BYTES)
      throw new Error(
        `its conversations total ${formatBytes(totalBytes)}, but the limit is ${formatBytes(MAX_EXPORT_BYTES)}.`,
      )
    let processedBytes = 0
    for (const source of sources) {
      await streamJsonArray(source, onConversation, (byteCount) => {
        processedBytes += byteCount
        onProgress(processedBytes / totalBytes)
      })
    }
  })
}
