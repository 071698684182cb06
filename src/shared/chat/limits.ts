/** Maximum characters per message, several times the largest context window. */
export const MAX_MESSAGE_LENGTH = 10_000_000

export const MAX_TITLE_LENGTH = 200

/** Maximum attachments per message. */
export const MAX_ATTACHMENTS = 20
/** Maximum size of an attachment's source file. */
export const MAX_FILE_BYTES = 50_000_000
/** Maximum size of one attachment's extracted text, equivalent to over 500,000 tokens. */
export const MAX_TEXT_BYTES = 2_000_000
/** Maximum size of an encoded image sent to a model. */
export const MAX_IMAGE_BYTES = 10_000_000
/**
 * The renderer downscales an image's longer side to this many pixels, near the maximum input resolution of vision
 * models.
 */
export const MAX_IMAGE_DIMENSION = 1600

export function checkAttachmentCount(count: number): void {
  if (count > MAX_ATTACHMENTS) throw new Error(`A message takes up to ${MAX_ATTACHMENTS} files.`)
}

export function checkByteSize(label: string, sizeBytes: number, maxBytes: number, hint = ''): void {
  if (sizeBytes > maxBytes) throw new Error(`${label} is over the limit of ${maxBytes / 1_000_000} MB. ${hint}`.trim())
}
