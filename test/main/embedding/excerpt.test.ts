import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { extractExcerpt } from '../../../src/main/embedding/excerpt.ts'

const pastedText = 'The hall was booked for the harvest supper. '.repeat(1000)

test('returns a short message trimmed and otherwise unchanged', () => {
  expect(extractExcerpt(' Why is the sky blue?\n')).toBe('Why is the sky blue?')
})

test('starts the excerpt with a request that precedes or follows pasted text', () => {
  expect(extractExcerpt(`Translate this:\r\n${pastedText}`)).toMatch(/^Translate this:/)
  expect(extractExcerpt(`${pastedText}Is the date right?`)).toMatch(/^Is the date right\?/)
})

test('returns fewer than 800 characters for any message', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: 'binary' }),
      fc.nat(2000),
      (text, repeatCount) => extractExcerpt(text.repeat(repeatCount)).length < 800,
    ),
    { seed: 1 },
  )
})
