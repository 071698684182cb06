import clsx from 'clsx'
import { FileText, X } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { Attachment } from '../../../shared/chat/conversation.ts'
import { callMain, withErrorToast } from '../../state/ipc.ts'
import { Dialog, formatBytes, IconButton } from '../../ui/index.ts'

/** Laying out more text than this blocks the renderer. */
const MAX_PREVIEW_BYTES = 100_000

/** `content` is set only for an attachment that is not stored yet. */
export type DisplayedAttachment = Attachment & { content?: Uint8Array<ArrayBuffer> }

interface AttachmentListProps {
  files: readonly DisplayedAttachment[] | undefined
  onRemove?: (file: Attachment) => void
  className?: string
}

/** Renders `files` as chips and thumbnails. Clicking one previews the content that is sent to the model. */
export function AttachmentList({ files, onRemove, className }: AttachmentListProps): ReactNode {
  const [previewFile, setPreviewFile] = useState<DisplayedAttachment | null>(null)
  if (!files?.length) return null
  return (
    <>
      <ul aria-label="Attachments" className={clsx('flex flex-wrap gap-1.5', className)}>
        {files.map((file) => (
          <li
            key={file.id + file.name}
            className="flex @max-2xl/chat:max-w-52 max-w-60 items-center rounded-lg border bg-wash"
          >
            <button
              type="button"
              title={file.name}
              className="flex min-w-0 items-center gap-2 rounded-lg p-1 pr-2.5 text-left transition-colors hover:bg-press"
              onClick={() => setPreviewFile(file)}
            >
              <span className="grid size-10 shrink-0 place-items-center overflow-hidden rounded-md bg-press text-soft">
                {file.kind === 'image' ? (
                  <ImagePreview file={file} alt="" className="size-10 object-cover" />
                ) : (
                  <FileText />
                )}
              </span>
              <span className="min-w-0">
                <span dir="auto" className="block truncate">
                  {file.name}
                </span>
                <span className="block text-soft text-xs">
                  {file.kind === 'image' ? 'Image' : 'Text'} · {formatBytes(file.bytes)}
                </span>
              </span>
            </button>
            {onRemove && (
              <IconButton
                size="sm"
                icon={X}
                label={`Remove ${file.name}`}
                className="mr-1"
                onClick={() => onRemove(file)}
              />
            )}
          </li>
        ))}
      </ul>
      {previewFile && (
        <Dialog
          wide
          title={previewFile.name}
          description="As the model is given it."
          onClose={() => setPreviewFile(null)}
        >
          {previewFile.kind === 'image' ? (
            <ImagePreview
              file={previewFile}
              alt={previewFile.name}
              className="max-h-[70vh] rounded-md object-contain"
            />
          ) : (
            <TextPreview file={previewFile} />
          )}
        </Dialog>
      )}
    </>
  )
}

/** Fetches the attachment's content on mount, so that opening a conversation does not load every attachment. */
function useAttachmentContent({ id, content }: DisplayedAttachment): DisplayedAttachment['content'] {
  const [storedContent, setStoredContent] = useState<DisplayedAttachment['content']>()
  useEffect(() => {
    if (!content)
      void withErrorToast(callMain('attachments.read', { id })).then((bytes) => setStoredContent(bytes ?? undefined))
  }, [id, content])
  return content ?? storedContent
}

function ImagePreview({
  file,
  alt,
  className,
}: {
  file: DisplayedAttachment
  alt: string
  className: string
}): ReactNode {
  const content = useAttachmentContent(file)
  const [url, setUrl] = useState<string>()
  useEffect(() => {
    if (!content) return
    const objectUrl = URL.createObjectURL(new Blob([content], { type: file.mediaType }))
    setUrl(objectUrl)
    return () => URL.revokeObjectURL(objectUrl)
  }, [content, file.mediaType])
  return url && <img src={url} alt={alt} className={className} />
}

function TextPreview({ file }: { file: DisplayedAttachment }): ReactNode {
  const content = useAttachmentContent(file)
  return (
    <>
      <pre dir="auto" className="wrap-anywhere select-text whitespace-pre-wrap font-mono text-xs">
        {new TextDecoder().decode(content?.subarray(0, MAX_PREVIEW_BYTES), { stream: true })}
      </pre>
      {file.bytes > MAX_PREVIEW_BYTES && (
        <p className="text-faint text-xs">
          This is the first {formatBytes(MAX_PREVIEW_BYTES)}. The model gets all of it.
        </p>
      )}
    </>
  )
}
