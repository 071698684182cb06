import { Paperclip } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { IconButton } from '../../ui/index.ts'

export function AttachButton({ onFilesSelected }: { onFilesSelected: (files: File[]) => void }): ReactNode {
  const inputRef = useRef<HTMLInputElement>(null)
  return (
    <>
      <IconButton size="sm" icon={Paperclip} label="Attach files" onClick={() => inputRef.current?.click()} />
      <input
        ref={inputRef}
        hidden
        multiple
        type="file"
        onChange={({ target }) => {
          onFilesSelected([...(target.files ?? [])])
          // Reset the value so that selecting the same file again fires `change`.
          target.value = ''
        }}
      />
    </>
  )
}
