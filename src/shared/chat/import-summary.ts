import { formatCount } from '../util/format.ts'

export interface ImportSummary {
  /** The number of conversations created. */
  added: number
  /** The number of existing conversations that received new messages. */
  extended: number
  unchanged: number
  messages: number
  /** One message per skipped conversation, with its name and the reason. */
  errorMessages: string[]
}

export function formatImportSummary({ added, extended, unchanged, messages, errorMessages }: ImportSummary): string {
  const sentences = [
    added > 0 && `Imported ${formatCount(added, 'conversation')}.`,
    extended > 0 && `Added to ${formatCount(extended, 'conversation')}.`,
    messages === 0 && 'Nothing new to import.',
    unchanged > 0 && `Already here: ${formatCount(unchanged, 'conversation')}.`,
    errorMessages.length > 0 && `Couldn't read ${formatCount(errorMessages.length, 'conversation')}.`,
  ]
  return sentences.filter(Boolean).join(' ')
}
