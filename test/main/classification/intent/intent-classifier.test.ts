import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { classifyIntentByStructure } from '../../../../src/main/classification/intent/intent-classifier.ts'

const LAST_EXCHANGE = { role: 'code-worker', user: 'Write a parser', assistant: 'Here it is.' }

describe('without the embedding model', () => {
  test.each(['ok', 'and the tests?', '好的，继续', '👍', ''])('the fragment %j is a continuation', (text) => {
    expect(classifyIntentByStructure(text)).toMatchObject({ continuation: true, isSelfContained: false })
  })

  test.each(['thanks, now add tests', 'make it less apologetic', 'Danke, und jetzt die Tests'])(
    '%j is a continuation only after an exchange',
    (text) => {
      expect(classifyIntentByStructure(text, undefined, LAST_EXCHANGE).continuation).toBe(true)
      expect(classifyIntentByStructure(text).continuation).toBe(false)
    },
  )

  test.each(['How do I deploy a Flask app to Kubernetes?', '请写一个函数来合并所有重叠的区间'])(
    '%j starts a new task',
    (text) => {
      expect(classifyIntentByStructure(text, undefined, LAST_EXCHANGE).continuation).toBe(false)
    },
  )

  test('a fragment with an attachment starts a new task', () => {
    const context = { attachments: [{ name: 'a.log', excerpt: '' }], hasWorkspace: false }
    expect(classifyIntentByStructure('why?', context, LAST_EXCHANGE).continuation).toBe(false)
  })

  test('no text is a complaint or small talk', () => {
    const anyText = fc.oneof(fc.constantFrom("that's wrong", 'thanks'), fc.string({ unit: 'binary' }))
    fc.assert(
      fc.property(anyText, (text) => classifyIntentByStructure(text, undefined, LAST_EXCHANGE).intent === 'request'),
      { seed: 1 },
    )
  })
})
