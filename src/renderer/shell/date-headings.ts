import type { ConversationSummary } from '../../shared/chat/conversation.ts'

/**
 * Returns `conversations` in order, with a heading before the pinned group, each of the last 7 days, and each earlier
 * month.
 */
export function insertDateHeadings(conversations: ConversationSummary[], now: Date): (ConversationSummary | string)[] {
  const rows: (ConversationSummary | string)[] = []
  let groupStart = Number.POSITIVE_INFINITY
  if (conversations[0]?.pinned) rows.push('Pinned')
  for (const conversation of conversations) {
    if (!conversation.pinned && conversation.updatedAt < groupStart) {
      const [heading, start] = getDateGroup(new Date(conversation.updatedAt), now)
      rows.push(heading)
      groupStart = start.getTime()
    }
    rows.push(conversation)
  }
  return rows
}

function getDateGroup(time: Date, now: Date): [heading: string, start: Date] {
  for (let daysAgo = 0; daysAgo < 7; daysAgo++) {
    const midnight = new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo)
    if (time >= midnight)
      return [['Today', 'Yesterday'][daysAgo] ?? time.toLocaleString('en', { weekday: 'long' }), midnight]
  }
  return [time.toLocaleString('en', { month: 'long', year: 'numeric' }), new Date(time.getFullYear(), time.getMonth())]
}
