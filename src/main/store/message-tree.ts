import type { Message } from '../../shared/chat/conversation.ts'

/** Returns the messages from the root to `headId`. `tree` must be ordered oldest first. */
export function getMessagePath(tree: readonly Message[], headId: string | null): Message[] {
  const path: Message[] = []
  let nextId = headId
  // Parents precede their children in `tree`, so a single reverse pass finds every ancestor.
  for (const message of tree.toReversed()) {
    if (message.id !== nextId) continue
    path.push(message)
    nextId = message.parent
  }
  return path.reverse()
}

const PAGE_SIZE = 100

/** Returns the last `PAGE_SIZE` messages of `path`, extended backward to the start of a turn. */
export function getLastPage(path: readonly Message[]): Message[] {
  const start = path.findLastIndex(({ kind }, index) => kind === 'user' && index <= path.length - PAGE_SIZE)
  return path.slice(Math.max(0, start))
}

/** Maps the id of each message in `path` that has siblings to the ids of all its parent's children, oldest first. */
export function getSiblingVersions(tree: readonly Message[], path: readonly Message[]): Record<string, string[]> {
  const children = Map.groupBy(tree, (message) => message.parent)
  const versions: Record<string, string[]> = {}
  for (const message of path) {
    const siblings = children.get(message.parent) ?? []
    if (siblings.length > 1) versions[message.id] = siblings.map(({ id }) => id)
  }
  return versions
}

/** Returns the id of the newest descendant of message `id`, or `id` if it is a leaf. */
export function findNewestDescendant(tree: readonly Message[], id: string): string {
  const subtreeIds = new Set([id])
  let newestId = id
  for (const message of tree) {
    if (message.parent === null || !subtreeIds.has(message.parent)) continue
    subtreeIds.add(message.id)
    newestId = message.id
  }
  return newestId
}
