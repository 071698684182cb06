import { extractText, getDocumentProxy } from 'unpdf'
import { serveWorker } from '../../platform/workers/serve-worker.ts'

const EMPTY_PAGE_TEXT = '[No text: it may be a scan or a picture.]'

async function extractPdfText(bytes: Uint8Array): Promise<string> {
  // With `verbosity` above 0, pdf.js writes warnings to stdout, which corrupts the CLI output.
  const pdf = await getDocumentProxy(bytes, { verbosity: 0 }).catch(({ name }: Error) => {
    throw new Error(name === 'PasswordException' ? 'The PDF is locked with a password.' : 'The PDF is damaged.')
  })
  const pages = (await extractText(pdf)).text.map((page) => page.trim())
  if (!pages.some(Boolean)) throw new Error('The PDF has no text to read. If it is a scan, attach its pages as images.')
  return pages.map((page, index) => `[Page ${index + 1}]\n${page || EMPTY_PAGE_TEXT}`).join('\n\n')
}

const workerFunctions = { extractPdfText }
export type PdfWorkerFunctions = typeof workerFunctions

serveWorker(workerFunctions)
