import { expect, test } from 'vitest'
import { formatBytes, formatDuration } from '../../../src/renderer/ui/format.ts'

test('formatDuration selects the unit after rounding', () => {
  expect([0.02, 3.14, 999.7, 1540, 59_800, 361_000].map(formatDuration)).toEqual([
    '<0.1 ms',
    '3.1 ms',
    '1 s',
    '1.5 s',
    '1 min 0 s',
    '6 min 1 s',
  ])
})

test('formatBytes uses decimal units', () => {
  expect([0, 999, 23_400_000, 2_500_000_000].map(formatBytes)).toEqual(['0 B', '999 B', '23 MB', '2.5 GB'])
})
