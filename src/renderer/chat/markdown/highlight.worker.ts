import { createCodePlugin, type HighlightOptions, type HighlightResult } from '@streamdown/code'
import { createBirpc } from 'birpc'

export type HighlightToken = [text: string, color: string]

const highlighter = createCodePlugin({ themes: ['github-light-default', 'github-dark-default'] })

/**
 * Returns the tokens of each line from `startLine` on. The library resumes from a previously highlighted prefix of
 * `code`.
 */
async function highlightCode(code: string, language: string, startLine: number): Promise<HighlightToken[][]> {
  const options = { code, language, isIncomplete: true, themes: highlighter.getThemes() } as HighlightOptions
  const { tokens } = await new Promise<HighlightResult>((resolve) => {
    const cached = highlighter.highlight(options, resolve)
    if (cached) resolve(cached)
  })
  return tokens
    .slice(startLine)
    .map((line) =>
      line.map(({ content, htmlStyle }) => [
        content,
        `light-dark(${htmlStyle?.color}, ${htmlStyle?.['--shiki-dark']})`,
      ]),
    )
}

const workerApi = { highlightCode }
export type HighlightWorkerApi = typeof workerApi

createBirpc(workerApi, {
  post: (data) => postMessage(data),
  on: (onMessage) => addEventListener('message', ({ data }) => onMessage(data)),
})
