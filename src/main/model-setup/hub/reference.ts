import { unescape as percentDecode } from 'node:querystring'
import { validateRepoName } from '../../endpoints/hub-cache.ts'

interface HubReference {
  repo: string
  revision: string
  /** A GGUF file path or a quantisation name such as `Q4_K_M`. */
  file?: string
}

/** Parses `owner/name`, `owner/name:Q4_K_M`, or the URL of a repository or of a file in it. */
export function parseHubReference(input: string): HubReference {
  const path = input
    .trim()
    .replace(/^ollama\s+(run|pull)\s+/i, '')
    .replace(/^(https?:\/\/)?(www\.)?(huggingface|hf)\.co\//i, '')
    .replace(/[?#].*$/s, '')
  if (path.includes('://')) throw new Error(`"${input}" is not an address on huggingface.co.`)
  const [owner = '', nameSegment = '', viewSegment = '', revision = '', ...fileSegments] = path.split('/')
  const [name = '', quantisation] = nameSegment.split(':')
  const repo = name ? `${owner}/${name.replace(/\.git$/, '')}` : owner
  validateRepoName(repo)
  const hasRevision = ['tree', 'blob', 'resolve'].includes(viewSegment) && /^\w/.test(revision)
  const file = percentDecode(fileSegments.join('/'))
  return {
    repo,
    revision: hasRevision ? revision.replace(/%2F(?=\w)/gi, '/') : 'main',
    file: /\.gguf$/i.test(file) ? file : quantisation,
  }
}
