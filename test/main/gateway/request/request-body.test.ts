import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { GatewayError } from '../../../../src/main/gateway/apis/api-adapter.ts'
import { chatAdapter } from '../../../../src/main/gateway/apis/chat/chat-adapter.ts'
import {
  getBodyFindings,
  getBodyMessages,
  getBodySize,
  parseRequestBody,
} from '../../../../src/main/gateway/request/request-body.ts'
import { createVerbatimRequest } from '../../../../src/main/gateway/request/verbatim-request.ts'
import { PrivacyPolicy } from '../../../../src/main/privacy/privacy-policy.ts'

const settings = { current: { privacy: { patterns: [] } } }
const privacyPolicy = new PrivacyPolicy(settings, { info() {}, warn() {} })
const parseBody = (text, cachedBodies = []) =>
  parseRequestBody(Buffer.from(text), {
    adapter: chatAdapter,
    privacyPolicy,
    latestBody: cachedBodies[0],
    getCachedBodies: () => cachedBodies,
  })
const getForwardedJson = (body) =>
  JSON.parse(createVerbatimRequest(body, { system: null, after: [] }).encodeBody({ model: 'm' }).toString())
const getObservableState = (body) => [
  getBodyMessages(body),
  getBodyFindings(body),
  getBodySize(body),
  body.head.options,
  body.firstMessageHash,
  getForwardedJson(body),
]

const contentArbitrary = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('"}],\\', 'ana@fastmail.com', 'a:b'))
const messageArbitrary = fc.record({
  role: fc.constantFrom('system', 'user', 'assistant', 'tool'),
  content: contentArbitrary,
  extra: fc.jsonValue({ maxDepth: 2 }),
})
const changeArbitrary = fc.record({
  index: fc.nat(8),
  deleteCount: fc.nat(2),
  insertedMessages: fc.array(messageArbitrary, { maxLength: 3 }),
  extra: fc.constantFrom(1, 12, 'a', [1], { a: 'bo@fastmail.com' }),
  indent: fc.constantFrom(0, 0, 0, 1),
  isExtraFirst: fc.boolean(),
})

it('parses a changed body identically with and without the cache, and forwards the same JSON', () => {
  const property = fc.property(
    messageArbitrary,
    fc.array(changeArbitrary, { maxLength: 6 }),
    (firstMessage, changes) => {
      let [messages, cachedBodies] = [[], []]
      for (const { index, deleteCount, insertedMessages, extra, indent, isExtraFirst } of changes) {
        messages = messages.toSpliced(index, deleteCount, ...insertedMessages)
        const fields = { model: 'auto', messages: [firstMessage, ...messages] }
        const text = JSON.stringify(isExtraFirst ? { extra, ...fields } : { ...fields, extra }, null, indent)
        const body = parseBody(text, cachedBodies)
        expect(getObservableState(body)).toEqual(getObservableState(parseBody(text)))
        expect(getForwardedJson(body)).toEqual({ ...JSON.parse(text), model: 'm' })
        cachedBodies = [body, ...cachedBodies]
      }
    },
  )
  fc.assert(property, { seed: 7, numRuns: 200 })
})

it('accepts a corrupted body only if it is valid JSON', () => {
  const text =
    '{"model":"auto","n":1,"messages":[{"role":"user","content":"a\\"b"},{"role":"user","content":"c"}],"x":[{}]}'
  const cachedBodies = [parseBody(text)]
  const property = fc.property(
    fc.nat(text.length),
    fc.nat(2),
    fc.constantFrom('', ...'{}[]",:\\ 1'),
    (index, deleteCount, insertion) => {
      const corrupted = text.slice(0, index) + insertion + text.slice(index + deleteCount)
      let body = null
      try {
        body = parseBody(corrupted, cachedBodies)
      } catch (error) {
        expect(error).toBeInstanceOf(GatewayError)
      }
      if (body) expect(getForwardedJson(body)).toEqual({ ...JSON.parse(corrupted), model: 'm' })
    },
  )
  fc.assert(property, { seed: 7, numRuns: 2000 })
})

it('reuses cached history items until `privacy.patterns` changes', () => {
  const [a, b, c] = ['One', 'Project Heron', 'Three'].map((content) => ({ role: 'user', content }))
  const previousBody = parseBody(`\ufeff${JSON.stringify({ model: 'auto', messages: [a, b] })}`)
  const text = JSON.stringify({ model: 'auto', messages: [a, b, c] })
  expect(parseBody(text, [previousBody]).items[1].parsed).toBe(previousBody.items[1].parsed)
  settings.current.privacy.patterns = ['heron']
  expect(getBodyFindings(parseBody(text, [previousBody]))[0]).toMatchObject({ kind: 'pattern' })
})
