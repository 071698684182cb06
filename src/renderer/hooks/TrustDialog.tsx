import type { ReactNode } from 'react'
import type { HookFileState, HookSources } from '../../shared/chat/hooks.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { Button, Dialog } from '../ui/index.ts'
import { ScrollArea } from '../ui/ScrollArea.tsx'

interface TrustDialogProps {
  file: HookFileState
  sources: HookSources
  onClose: () => void
}

/**
 * Normalizes line breaks and escapes Unicode format characters (zero-width, bidirectional overrides), which could
 * disguise the code under review.
 */
function escapeInvisibleCharacters(text: string): string {
  return text
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(/\p{Cf}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)
}

export function TrustDialog({ file, sources, onClose }: TrustDialogProps): ReactNode {
  const trustHook = (): Promise<void> =>
    withErrorToast(callMain('hooks.trust', { id: file.id, hash: sources.hash })).then(onClose)
  return (
    <Dialog
      wide
      title={`Trust ${file.name}?`}
      description="A hook can do anything you can on this computer. If this code changes, you will be asked again."
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" onClick={trustHook}>
            Trust and run
          </Button>
        </>
      }
    >
      {sources.files.map(({ path, text }) => (
        <figure key={path} className="flex flex-col gap-1">
          <figcaption className="wrap-anywhere text-faint text-xs">{path}</figcaption>
          <ScrollArea className="rounded-lg border bg-wash p-3">
            <pre className="wrap-anywhere whitespace-pre-wrap font-mono text-xs">{escapeInvisibleCharacters(text)}</pre>
          </ScrollArea>
        </figure>
      ))}
    </Dialog>
  )
}
