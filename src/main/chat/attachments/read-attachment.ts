import { isUtf8 } from 'node:buffer'
import { checkByteSize, MAX_FILE_BYTES, MAX_IMAGE_BYTES, MAX_TEXT_BYTES } from '../../../shared/chat/limits.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { WorkerClient } from '../../platform/workers/worker-client.ts'
import type { AttachmentContent } from '../../store/attachment-store.ts'
import type { PdfWorkerFunctions } from './pdf.worker.ts'

const PDF_TIMEOUT_SECONDS = 60
const PDF_MAX_HEAP_MB = 1024
const IMAGE_SIGNATURES = { 'image/png': '\x89PNG\r\n\x1a\n', 'image/jpeg': '\xff\xd8\xff' }

/** Runs in a worker, because parsing a long PDF takes seconds. */
async function extractPdfText(bytes: Buffer): Promise<string> {
  await using worker = new WorkerClient<PdfWorkerFunctions>(new URL('./pdf.worker.ts', import.meta.url), {
    resourceLimits: { maxOldGenerationSizeMb: PDF_MAX_HEAP_MB },
  })
  return await worker.terminateOnTimeout(
    worker.remote.extractPdfText(bytes),
    PDF_TIMEOUT_SECONDS * 1000,
    `Reading it timed out after ${PDF_TIMEOUT_SECONDS} seconds.`,
  )
}

function decodeUtf8Text(bytes: Buffer): string {
  if (bytes.includes(0) || !isUtf8(bytes)) {
    throw new Error('It is not UTF-8 text, a PDF, a PNG or a JPEG. Save it as one of those.')
  }
  return new TextDecoder().decode(bytes)
}

async function extractContent(bytes: Buffer): Promise<Omit<AttachmentContent, 'name'>> {
  checkByteSize('It', bytes.length, MAX_FILE_BYTES)
  const header = bytes.toString('latin1', 0, 8)
  const [mediaType] = Object.entries(IMAGE_SIGNATURES).find(([, signature]) => header.startsWith(signature)) ?? []
  if (mediaType) {
    checkByteSize('The image', bytes.length, MAX_IMAGE_BYTES, 'Scale it down, or attach it in the window, which does.')
    return { mediaType, content: bytes }
  }
  const text = header.startsWith('%PDF-') ? await extractPdfText(bytes) : decodeUtf8Text(bytes)
  checkByteSize('Its text', Buffer.byteLength(text), MAX_TEXT_BYTES)
  if (text.trim() === '') throw new Error('It is empty.')
  return { mediaType: 'text/plain', content: Buffer.from(text.replace(/\r\n?/g, '\n')) }
}

/**
 * Converts `bytes` to text or an image for model input. The type is detected from the content, not from `name`. Rejects
 * if the file is unsupported or too large.
 */
export async function readAttachment(name: string, bytes: Uint8Array): Promise<AttachmentContent> {
  try {
    return {
      name: name.normalize(),
      ...(await extractContent(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length))),
    }
  } catch (error) {
    throw new Error(`Can't attach ${name}. ${getErrorMessage(error)}`, { cause: error })
  }
}
