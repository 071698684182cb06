import { expect, test } from 'vitest'
import { insertDateHeadings } from '../../../src/renderer/shell/date-headings.ts'

test('groups conversations from the last week by calendar day and older ones by month', () => {
  const timestamps = [
    '2027-03-11T09:00',
    '2027-03-10T00:00',
    '2027-03-09T23:59',
    '2027-03-04T08:00',
    '2027-03-03T08:00',
    '2027-03-01T08:00',
    '2026-03-20T08:00',
  ]
  const conversations = timestamps.map((id) => ({
    id,
    title: '',
    updatedAt: new Date(id).getTime(),
    running: false,
    pinned: false,
  }))
  const rows = insertDateHeadings(conversations, new Date('2027-03-10T00:30'))
  expect(rows.map((row) => (typeof row === 'string' ? row : '-')).join(' ')).toBe(
    'Today - - Yesterday - Thursday - March 2027 - - March 2026 -',
  )
})
