import { checkByteSize, MAX_FILE_BYTES, MAX_IMAGE_DIMENSION } from '../../../shared/chat/limits.ts'

const IMAGE_MEDIA_TYPE_PATTERN = /^image\/(png|jpeg|gif|webp|avif|bmp)$/
const JPEG_QUALITY = 0.9

/**
 * Re-encodes every image, which applies its EXIF orientation, strips its GPS metadata, and yields a format that all
 * servers accept (PNG or JPEG).
 */
async function reencodeImage(file: File): Promise<Blob> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`Can't attach ${file.name}. The image is damaged.`)
  })
  const scale = Math.min(1, MAX_IMAGE_DIMENSION / Math.max(bitmap.width, bitmap.height))
  const canvas = new OffscreenCanvas(Math.round(bitmap.width * scale) || 1, Math.round(bitmap.height * scale) || 1)
  const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D
  // Fill the background with white: servers discard the alpha channel, which would leave dark text on black.
  context.fillStyle = 'white'
  context.fillRect(0, 0, canvas.width, canvas.height)
  context.imageSmoothingQuality = 'high'
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height)
  bitmap.close()
  return canvas.convertToBlob({ type: file.type === 'image/jpeg' ? file.type : 'image/png', quality: JPEG_QUALITY })
}

/** Returns the bytes of `file` for the main process. Throws if `file` is unreadable or exceeds `MAX_FILE_BYTES`. */
export async function readAttachmentBytes(file: File): Promise<Uint8Array<ArrayBuffer>> {
  checkByteSize(file.name, file.size, MAX_FILE_BYTES)
  const blob = IMAGE_MEDIA_TYPE_PATTERN.test(file.type) ? await reencodeImage(file) : file
  const bytes = await blob.arrayBuffer().catch(() => {
    throw new Error(`Can't attach ${file.name}. It is a folder, or can't be read.`)
  })
  return new Uint8Array(bytes)
}
