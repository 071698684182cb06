import { type BirpcReturn, createBirpc } from 'birpc'
import { useEffect, useState } from 'react'
import type { HighlightToken, HighlightWorkerApi } from './highlight.worker.ts'

interface HighlightedCode {
  code: string
  language: string
  lines: HighlightToken[][]
}

/** In characters. Longer code blocks are not highlighted. */
const MAX_HIGHLIGHT_LENGTH = 200_000
/**
 * The worker retains tens of megabytes of grammars, so it is terminated this long after the last request, even if that
 * request is pending.
 */
const WORKER_IDLE_TIMEOUT_MS = 20_000
/** Large enough that a code block stays highlighted when it remounts after streaming or scrolling. */
const MAX_CACHE_ENTRIES = 20

let cache: HighlightedCode[] = []
let activeWorker: { worker: Worker; remote: BirpcReturn<HighlightWorkerApi> } | undefined
let idleTimer: ReturnType<typeof setTimeout> | undefined

function getWorkerClient(): BirpcReturn<HighlightWorkerApi> {
  if (!activeWorker) {
    const worker = new Worker(new URL('./highlight.worker.ts', import.meta.url), { type: 'module' })
    const remote = createBirpc<HighlightWorkerApi>(
      {},
      {
        post: (data) => worker.postMessage(data),
        on: (onMessage) => worker.addEventListener('message', ({ data }) => onMessage(data)),
        timeout: -1,
      },
    )
    activeWorker = { worker, remote }
  }
  clearTimeout(idleTimer)
  idleTimer = setTimeout(() => {
    activeWorker?.worker.terminate()
    activeWorker?.remote.$close()
    activeWorker = undefined
  }, WORKER_IDLE_TIMEOUT_MS)
  return activeWorker.remote
}

function findLongestCachedPrefix(code: string, language: string): HighlightedCode | undefined {
  const prefixes = cache.filter((entry) => entry.language === language && code.startsWith(entry.code))
  return prefixes.sort((a, b) => b.code.length - a.code.length)[0]
}

async function highlightIncrementally(code: string, language: string): Promise<HighlightedCode> {
  const cachedPrefix = findLongestCachedPrefix(code, language)
  if (cachedPrefix?.code === code) return cachedPrefix
  const reusedLines = cachedPrefix?.lines.slice(0, -1) ?? []
  const result = {
    code,
    language,
    lines: reusedLines.concat(await getWorkerClient().highlightCode(code, language, reusedLines.length)),
  }
  cache = [result, ...cache.filter((entry) => entry !== cachedPrefix)].slice(0, MAX_CACHE_ENTRIES)
  return result
}

/**
 * Returns the tokens of each line. Highlighting runs in a worker, so the tokens may belong to a previous value of
 * `code`.
 */
export function useHighlightTokens(code: string, language: string): HighlightToken[][] {
  const [result, setResult] = useState(() => findLongestCachedPrefix(code, language))
  const [isPending, setIsPending] = useState(false)
  const needsHighlight =
    language !== '' && code.length <= MAX_HIGHLIGHT_LENGTH && (result?.code !== code || result.language !== language)
  useEffect(() => {
    if (isPending || !needsHighlight) return
    setIsPending(true)
    void highlightIncrementally(code, language)
      .catch(() => ({ code, language, lines: [] }))
      .then((nextResult) => {
        setResult(nextResult)
        setIsPending(false)
      })
  }, [isPending, needsHighlight, code, language])
  return result?.lines ?? []
}
