import type { Message, TurnNote } from '../../shared/chat/conversation.ts'

const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday']

/** Returns the local date of `timestamp`, such as `Friday, 2027-01-08`. */
function formatLocalDate(timestamp: number): string {
  const date = Temporal.Instant.fromEpochMilliseconds(timestamp).toZonedDateTimeISO(Temporal.Now.timeZoneId())
  return `${WEEKDAYS[date.dayOfWeek - 1]}, ${date.toPlainDate()}`
}

/** Returns the newest value of each note field that `context` sends to the model. */
export function mergeTurnNotes(context: readonly Message[]): TurnNote {
  const mergedNote: TurnNote = {}
  for (const message of context) {
    if (message.kind === 'summary' || (message.kind === 'user' && !message.refused))
      Object.assign(mergedNote, message.note)
  }
  return mergedNote
}

/**
 * Returns the date of `timestamp` and `guidance`, each only if it differs from what `precedingContext` last stated.
 * Returns undefined if neither does. `guidance` is empty if the system prompt alone defines the role.
 */
export function createTurnNote(
  precedingContext: readonly Message[],
  guidance: string,
  timestamp: number,
): TurnNote | undefined {
  const statedNote = mergeTurnNotes(precedingContext)
  const date = formatLocalDate(timestamp)
  const note: TurnNote = {
    ...(date !== statedNote.date && { date }),
    ...(guidance !== (statedNote.guidance ?? '') && { guidance }),
  }
  return Object.keys(note).length > 0 ? note : undefined
}

/** Escapes the note's tag in `text` from a file or a tool, so that it cannot pose as the app's instruction. */
export function escapeNoteTags(text: string): string {
  return text.replaceAll(/<(?=\/?app_note)/gi, '&lt;')
}

/** Returns `content` followed by `note`, if it has any field. */
export function appendTurnNote(content: string, { date, guidance }: TurnNote = {}): string {
  const sentences = [
    date && `Today is ${date}.`,
    guidance,
    guidance === '' && 'The role guidance in earlier notes no longer applies.',
  ].filter(Boolean)
  return sentences.length > 0 ? `${content}\n\n<app_note>${sentences.join(' ')}</app_note>` : content
}
