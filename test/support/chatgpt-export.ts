/** Builds fixtures in the ChatGPT export format. */
import { writeFileSync } from 'node:fs'
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js/lib/zip-core-native.js'

/** Each of `nodes` is `[id, parentId, role, text or content, extra fields]`. The last is `current_node`. */
export function createChatGptConversation(id, nodes, overrides = {}) {
  const mapping = { root: { id: 'root', parent: null, message: null } }
  for (const [index, [nodeId, parentId, role, content, fields]] of nodes.entries()) {
    const message = {
      id: nodeId,
      author: { role },
      recipient: 'all',
      create_time: 1_700_000_000.5 + index,
      content: typeof content === 'string' ? { content_type: 'text', parts: [content] } : content,
      metadata: role === 'assistant' ? { model_slug: 'gpt-4o' } : {},
      ...fields,
    }
    mapping[nodeId] = { id: nodeId, parent: parentId, message }
  }
  return {
    conversation_id: id,
    title: id,
    create_time: 1_700_000_000,
    current_node: nodes.at(-1)[0],
    mapping,
    ...overrides,
  }
}

export const createExchangeNodes = (question, answer) => [
  ['q', 'root', 'user', question],
  ['a', 'q', 'assistant', answer],
]

export async function writeZip(path, files) {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false })
  for (const [name, content] of Object.entries(files)) {
    await zip.add(name, new Uint8ArrayReader(new Uint8Array(Buffer.from(content as string))))
  }
  writeFileSync(path, await zip.close())
  return path
}
