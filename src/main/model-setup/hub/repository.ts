import { listFiles } from '@huggingface/hub'
import { validateRepoName } from '../../endpoints/hub-cache.ts'
import { fetchWithHostError } from './verified-download.ts'

export interface HubFile {
  path: string
  size: number
  /** SHA-256 for an LFS file, otherwise the Git blob SHA-1. */
  oid: string
  isLfs: boolean
}

export interface HubRepository {
  commit: string
  files: HubFile[]
}

export function getHubUrl(): string {
  return (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '')
}

function describeHubError(repo: string, response: Response): string {
  const code = response.headers.get('x-error-code')
  if (code === 'GatedRepo') {
    return `${repo} is gated. Accept its terms at ${getHubUrl()}/${repo}, then start Turnout with your token in HF_TOKEN.`
  }
  if (code === 'RevisionNotFound') return `${repo} has no such branch, tag or commit.`
  // The Hub returns the same status for a nonexistent repository and an inaccessible private one.
  if ([401, 403, 404].includes(response.status)) {
    return `Hugging Face has no repository ${repo} that you may read. Check the name; a private one needs HF_TOKEN.`
  }
  return `Hugging Face returned status ${response.status} for ${repo}. Try again later.`
}

/** Sends `HF_TOKEN` as a bearer token. `fetch` removes that header on a cross-origin redirect. */
export async function fetchFromHub(
  repo: string,
  url: string,
  signal?: AbortSignal,
  headers: Record<string, string> = {},
): Promise<Response> {
  const token = process.env.HF_TOKEN?.trim()
  const response = await fetchWithHostError(url, {
    signal,
    headers: token ? { ...headers, authorization: `Bearer ${token}` } : headers,
  })
  if (response.ok) return response
  await response.body?.cancel()
  throw new Error(describeHubError(repo, response))
}

export async function fetchRepository(repo: string, revision: string, signal?: AbortSignal): Promise<HubRepository> {
  validateRepoName(repo)
  const infoResponse = await fetchFromHub(
    repo,
    `${getHubUrl()}/api/models/${repo}/revision/${encodeURIComponent(revision)}`,
    signal,
  )
  const { sha: commit } = (await infoResponse.json()) as { sha: string }
  const entries = await Array.fromAsync(
    listFiles({
      repo: { type: 'model', name: repo },
      revision: commit,
      recursive: true,
      hubUrl: getHubUrl(),
      fetch: (url) => fetchFromHub(repo, String(url), signal),
    }),
  )
  const files = entries
    .filter((entry) => entry.type === 'file')
    .map(({ path, size, oid, lfs }) => ({ path, size, oid: lfs?.oid ?? oid ?? '', isLfs: Boolean(lfs) }))
  // Reject path traversal: each of these values becomes a path segment in the cache.
  const pathSegments = [commit, ...files.flatMap((file) => [file.oid, ...file.path.split('/')])]
  if (pathSegments.some((segment) => !segment || segment === '..' || /[/\\]/.test(segment))) {
    throw new Error(`The file list of ${repo} is malformed.`)
  }
  return { commit, files }
}
