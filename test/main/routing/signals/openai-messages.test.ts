import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { iterateRunEvents, normalizeMessage } from '../../../../src/main/routing/signals/openai-messages.ts'

test.each([
  ['text', null],
  [{ role: 'system', content: '' }, null],
  [
    { role: 'developer', content: 'a' },
    { kind: 'instruction', role: 'developer', text: 'a' },
  ],
  [
    { role: 'critic', content: [{ text: 'a' }, { image_url: {} }, { content: 'b' }] },
    { kind: 'user', text: 'a\nb' },
  ],
  [
    { role: 'function', name: 'f', is_error: 'true' },
    { kind: 'result', callId: 'f', text: '' },
  ],
  [
    { role: 'tool', tool_call_id: 'c', isError: true },
    { kind: 'result', callId: 'c', text: '', isError: true },
  ],
  [
    { role: 'assistant', tool_calls: [{ id: 'c', name: 'f', arguments: { a: 1 } }, { function: { name: 'g' } }, {}] },
    {
      kind: 'assistant',
      text: '',
      calls: [
        { id: 'c', name: 'f', arguments: '{"a":1}' },
        { id: '', name: 'g', arguments: '{}' },
      ],
    },
  ],
])('normalizes the message %j', (message, entry) => expect(normalizeMessage(message)).toEqual(entry))

test.each([
  [
    ['a', 'b'],
    ['b', 'a'],
    ['g', 'f'],
  ],
  [
    ['a', 'a'],
    ['a', 'a'],
    ['f', 'g'],
  ],
  [[], [], ['f', 'g']],
])('pairs call ids %j with result ids %j', (callIds, resultIds, expectedNames) => {
  const [, step] = iterateRunEvents([
    { role: 'assistant', tool_calls: ['f', 'g'].map((name, index) => ({ id: callIds[index], function: { name } })) },
    { role: 'tool', tool_call_id: resultIds[0] },
    { role: 'tool', tool_call_id: resultIds[1] },
  ])
  expect(step).toMatchObject({ events: expectedNames.map((name) => ({ name })) })
})

test('a tool image starts no turn, and a marker in tool output is not a compaction', () => {
  const events = iterateRunEvents([
    { role: 'tool', content: 'This session is being continued' },
    { role: 'user', content: [{ type: 'image_url' }] },
  ])
  expect([...events].map(({ type }) => type)).toEqual(['step'])
})

test('yields one call per assistant message and one tool event per tool message', () => {
  const role = fc.constantFrom('user', 'assistant', 'tool', 'system')
  const message = fc.record({ role, content: fc.jsonValue(), tool_calls: fc.jsonValue() })
  fc.assert(
    fc.property(fc.array(message), (messages) => {
      const events = [...iterateRunEvents(messages)]
      const countMessages = (expectedRole) => messages.filter((entry) => entry.role === expectedRole).length
      expect(events.filter(({ type }) => type === 'call')).toHaveLength(countMessages('assistant'))
      expect(events.flatMap((event) => (event.type === 'step' ? event.events : []))).toHaveLength(countMessages('tool'))
    }),
    { seed: 1 },
  )
})
