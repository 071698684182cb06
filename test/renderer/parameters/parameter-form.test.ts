import { expect, test } from 'vitest'
import { parseParameterForm, toParameterForm } from '../../../src/renderer/parameters/parameter-form.ts'

const parseFields = (fields) => parseParameterForm({ ...toParameterForm({}), ...fields })

test.each([
  [{ temperature: ' ' }, {}],
  [{ temperature: '0' }, { temperature: 0 }],
  [{ top_p: '0,95' }, { top_p: 0.95 }],
  [{ max_tokens: '8,000' }, { max_tokens: 8000 }],
  [{ max_tokens: '５００' }, { max_tokens: 500 }],
  [{ reasoning: 'off' }, { reasoning: 'off' }],
])('parses %j', (fields, expected) => {
  expect(parseFields(fields)).toEqual({ parameters: expected, errors: {} })
})

test('reports each invalid field', () => {
  expect(parseFields({ temperature: 'warm', max_tokens: '1.5' })).toEqual({
    parameters: null,
    errors: {
      temperature: 'Expected a number from 0 to 2, but got "warm".',
      max_tokens: 'Expected a whole number of at least 1, but got 1.5.',
    },
  })
})
