import type { Attachment } from '../../shared/chat/conversation.ts'
import type { ImageContent } from '../../shared/endpoints/models.ts'
import type { ChatMessage } from '../llm/chat-types.ts'
import { estimateRequestTokens } from '../llm/token-estimates.ts'
import { escapeNoteTags } from './turn-notes.ts'

/** Returns the content of the attachment with `id`, or null if it is unavailable. */
export type AttachmentReader = (id: string) => Buffer | null

/** Returns a placeholder for an attachment whose content is omitted, so the model does not invent that content. */
export function formatOmittedAttachment({ name }: Attachment): string {
  return `[The attached file ${JSON.stringify(name)} is not shown here.]`
}

/**
 * Combines `text` and `attachments` into one user message. `text` goes last, because models follow instructions better
 * when they come after a long document.
 */
export function buildUserContent(
  text: string,
  attachments: readonly Attachment[],
  readAttachmentContent: AttachmentReader,
): { content: string; images: ImageContent[] } {
  const images: ImageContent[] = []
  const sections = attachments.map((attachment) => {
    const content = readAttachmentContent(attachment.id)
    const name = JSON.stringify(attachment.name)
    if (!content) return formatOmittedAttachment(attachment)
    if (attachment.kind === 'text')
      return `<file name=${name}>\n${escapeNoteTags(content.toString().trimEnd())}\n</file>`
    images.push({ mediaType: attachment.mediaType, base64: content.toString('base64') })
    return `[Attached image ${name}]`
  })
  return { content: [...sections, text].filter(Boolean).join('\n\n'), images }
}

/** Replaces the images of `message` with a placeholder, for a model without vision support. */
export function omitImages(message: ChatMessage): ChatMessage {
  if (!('images' in message) || !message.images?.length) return message
  return { ...message, images: [], content: `${message.content}\n\n[You cannot see the images of this message.]` }
}

export function estimateAttachmentTokens(
  attachments: readonly Attachment[] | undefined,
  readAttachmentContent: AttachmentReader,
): number {
  if (!attachments?.length) return 0
  return estimateRequestTokens({
    messages: [{ role: 'user', ...buildUserContent('', attachments, readAttachmentContent) }],
  })
}
