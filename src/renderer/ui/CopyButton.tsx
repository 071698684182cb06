import { Check, Copy } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { withErrorToast } from '../state/ipc.ts'
import { IconButton } from './Button.tsx'

const CONFIRMATION_DURATION_MS = 1500

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [isCopied, setIsCopied] = useState(false)
  const copyText = async (): Promise<void> => {
    await navigator.clipboard.writeText(text)
    setIsCopied(true)
    setTimeout(() => setIsCopied(false), CONFIRMATION_DURATION_MS)
  }
  return (
    <IconButton size="sm" icon={isCopied ? Check : Copy} label={label} onClick={() => withErrorToast(copyText())} />
  )
}
