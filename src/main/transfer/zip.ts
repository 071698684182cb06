import { type FileHandle, open } from 'node:fs/promises'
import { Duplex } from 'node:stream'
import { createDeflateRaw, createGzip } from 'node:zlib'
import { configure, type FileEntry, Reader, ZipReader } from '@zip.js/zip.js/lib/zip-core-native.js'
import { getErrorMessage } from '../../shared/util/errors.ts'

/** zip.js supports only Web Workers, and this module already runs in a worker thread. */
export const NO_WORKER_OPTIONS = { useWebWorkers: false }

/**
 * Compresses at zlib level 1. On a database this is 3 times faster, with 3% larger output, than the built-in
 * `CompressionStream`, whose level is fixed.
 */
class FastCompressionStream {
  readonly readable: ReadableStream
  readonly writable: WritableStream

  constructor(format: string) {
    const streams = Duplex.toWeb((format === 'gzip' ? createGzip : createDeflateRaw)({ level: 1, chunkSize: 1 << 18 }))
    this.readable = streams.readable as ReadableStream
    this.writable = streams.writable as WritableStream
  }
}
configure({ CompressionStream: FastCompressionStream })

class FileHandleReader extends Reader<FileHandle> {
  readonly #file: FileHandle

  constructor(file: FileHandle, size: number) {
    super(file)
    this.#file = file
    this.size = size
  }

  override async readUint8Array(start: number, length: number): Promise<Uint8Array<ArrayBuffer>> {
    const bytes = new Uint8Array(Math.max(0, Math.min(length, this.size - start)))
    await this.#file.read(bytes, 0, bytes.length, start)
    return bytes
  }
}

/**
 * Passes the file entries of the archive at `path` to `consumeEntries`. Each entry's checksum is verified when it is
 * read.
 */
export async function withZipEntries<Result>(
  path: string,
  consumeEntries: (files: FileEntry[]) => Promise<Result>,
): Promise<Result> {
  await using file = await open(path)
  const reader = new FileHandleReader(file, (await file.stat()).size)
  const entries = await new ZipReader(reader, { ...NO_WORKER_OPTIONS, checkSignature: true })
    .getEntries()
    .catch((error) => {
      throw new Error(`it is not a valid zip file, or is truncated (${getErrorMessage(error)}).`)
    })
  return await consumeEntries(entries.filter((entry) => !entry.directory))
}
