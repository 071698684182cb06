import type { Vector } from '../../embedding/vectors.ts'
import type { LastExchange, MessageContext } from '../message-classifier.ts'
import { normalizeMessageText } from '../message-text.ts'
import { splitMessage } from './pasted-material.ts'
import type { RoleEvidence } from './role-classifier.ts'
import type { EmbeddedText } from './topic-model.ts'

interface EvidenceSources {
  context: MessageContext | undefined
  lastExchange: LastExchange | undefined
  /** Resolves to undefined on failure. */
  embedText: (text: string) => Promise<Vector | undefined>
}

/** Inference time grows with the token count, so these limits bound the latency of the additional embeddings. */
const MAX_REQUEST_CHARS = 120
const MAX_MATERIAL_CHARS = 200

/** Returns the user's own request in `message`, and the other evidence for its role. */
export async function collectRoleEvidence(
  message: EmbeddedText,
  { context, lastExchange, embedText }: EvidenceSources,
): Promise<{ request: EmbeddedText; evidence: RoleEvidence }> {
  const attachments = (context?.attachments ?? [])
    // A file without text is omitted: a name such as "Screenshot.png" has no topic.
    .filter(({ excerpt }) => excerpt.trim())
    .map(({ name, excerpt }) => ({ name, excerpt: normalizeMessageText(excerpt) }))
  const { request, material, hasPastedDiagnostics } = splitMessage(message.text, attachments)
  // The vector of `message` already covers pasted text, and a request that is long enough not to be dominated by it.
  const isRequestDominated = request !== message.text && request !== '' && request.length <= MAX_REQUEST_CHARS
  const requestVector = isRequestDominated ? await embedText(request) : undefined
  // It covers only the ends of a log, which may not include the error.
  const shouldEmbedMaterial = attachments.length > 0 || (hasPastedDiagnostics && request.length <= MAX_REQUEST_CHARS)
  const materialVector = shouldEmbedMaterial ? await embedText(material.slice(0, MAX_MATERIAL_CHARS)) : undefined
  return {
    request: { text: request || message.text, vector: requestVector ?? message.vector },
    evidence: {
      material: material ? { text: material, vector: materialVector ?? message.vector } : undefined,
      hasWorkspace: context?.hasWorkspace,
      activeRole: lastExchange?.toolNames?.length ? lastExchange.role : undefined,
    },
  }
}
