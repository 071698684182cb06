import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { estimateDifficulty } from '../../../../src/main/classification/difficulty/estimate-difficulty.ts'
import { readJsonLinesFile } from '../../../support/read-json-lines.ts'

describe('without the embedding model', () => {
  test('holdout accuracy is above 0.8 at threshold 0.5', () => {
    const rows = readJsonLinesFile<{ text: string; hard: boolean }>('test/fixtures/routing/difficulty-messages.jsonl')
    const correctRows = rows.filter(({ text, hard }) => estimateDifficulty(text) > 0.5 === hard)
    expect(correctRows.length / rows.length).toBeGreaterThan(0.8)
  })

  test('a CJK character counts for more than a Latin one', () => {
    expect(estimateDifficulty('设计一个跨区域的分布式缓存，并证明它在网络分区时仍然保持一致')).toBeGreaterThan(0.5)
    expect(estimateDifficulty('你好')).toBeLessThan(0.5)
  })

  test.each([
    ['train.log', '12:00:01 ERROR rank 3 timed out\n12:00:02 FATAL aborting', true],
    ['cat.png', '', false],
    ['note.txt', 'Lunch is at noon.', false],
  ])('a short question about %s containing %j is hard: %s', (name, excerpt, isHard) => {
    const context = { attachments: [{ name, excerpt }], hasWorkspace: false }
    expect(estimateDifficulty('was ist das?', undefined, context) > 0.5).toBe(isHard)
  })

  test('difficulty is strictly between 0 and 1 for any text', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), fc.nat(500), (text, repeatCount) => {
        const difficulty = estimateDifficulty(text.repeat(repeatCount))
        return difficulty > 0 && difficulty < 1
      }),
      { seed: 1 },
    )
  })
})
