import Anthropic from '@anthropic-ai/sdk'
import * as fc from 'fast-check'
import OpenAI from 'openai'
import { expect, it } from 'vitest'
import { GatewayError } from '../../../../src/main/gateway/apis/api-adapter.ts'
import { mergeMessages } from '../../../../src/main/gateway/apis/merge-messages.ts'
import { messagesAdapter } from '../../../../src/main/gateway/apis/messages/messages-adapter.ts'
import { responsesAdapter } from '../../../../src/main/gateway/apis/responses/responses-adapter.ts'

const propertyOptions = { seed: 7, numRuns: 100 }
const textArbitrary = fc.string({ unit: 'binary', minLength: 1 })
const chunkArbitrary = fc.oneof(
  fc.record({ type: fc.constantFrom('text', 'reasoning'), text: textArbitrary }),
  fc
    .tuple(fc.uuid(), textArbitrary)
    .map(([id, value]) => ({ type: 'tool_call', call: { id, name: 'run', arguments: JSON.stringify({ value }) } })),
)
const createClientOptions = (events) => ({ apiKey: 'k', fetch: async () => new Response(events) })

/** Parses a serialized event stream with each API's official SDK, and returns the reply as history items. */
const sdkParsers = {
  async messages(events) {
    const stream = new Anthropic(createClientOptions(events)).messages.stream({
      model: 'm',
      max_tokens: 9,
      messages: [],
    })
    return (await stream.finalMessage()).content.map((block) => ({ role: 'assistant', content: [block] }))
  },
  responses: async (events) =>
    (await new OpenAI(createClientOptions(events)).responses.stream({ model: 'm', input: '' }).finalResponse()).output,
}

it.each([messagesAdapter, responsesAdapter])(
  '$name: round-trips any reply through the client SDK and `parseItem`',
  async (adapter) => {
    const checkRoundTrip = async (chunks) => {
      const encoder = adapter
        .parseHead({ model: 'm', thinking: { type: 'adaptive' } })
        .createEncoder({ id: '1', inputTokens: 1 })
      const toolCalls = chunks.flatMap(({ call }) => call ?? [])
      const reply = { finish: 'stop', text: '', reasoning: '', toolCalls, usage: null }
      const events =
        encoder.encodeStart() +
        chunks.map((chunk) => encoder.encodeChunk(chunk) + encoder.encodePing()).join('') +
        encoder.encodeEnd(reply)
      const parsedMessages = (await sdkParsers[adapter.name](events)).flatMap(adapter.parseItem)
      const joinChunkTexts = (type) => chunks.map((chunk) => (chunk.type === type ? chunk.text : '')).join('')
      expect(parsedMessages.map(({ content }) => content).join('')).toBe(joinChunkTexts('text'))
      expect(parsedMessages.map(({ reasoning }) => reasoning).join('')).toBe(joinChunkTexts('reasoning'))
      expect(parsedMessages.flatMap((message) => message.toolCalls ?? [])).toEqual(toolCalls)
    }
    await fc.assert(fc.asyncProperty(fc.array(chunkArbitrary), checkRoundTrip), propertyOptions)
  },
)

it.each([messagesAdapter, responsesAdapter])('$name: parses any input or throws a GatewayError', (adapter) => {
  const key = fc.constantFrom(
    ...'type role content source text output summary name call_id tools system tool_choice'.split(' '),
  )
  const typeArbitrary = fc.constantFrom(
    ...'user assistant text image document tool_result tool_use message reasoning function_call input_image namespace custom'.split(
      ' ',
    ),
  )
  const checkParserErrorHandling = (value) => {
    for (const [parseInput, input] of [
      [adapter.parseItem, value],
      [adapter.parseItem, { role: 'user', content: [value] }],
      [adapter.parseHead, { ...value, model: 'm' }],
    ]) {
      try {
        parseInput(input)
      } catch (error) {
        expect(error).toBeInstanceOf(GatewayError)
      }
    }
  }
  const value = fc.anything({ key, values: [typeArbitrary, fc.constantFrom(null, 1, true)], maxDepth: 4 })
  fc.assert(fc.property(value, checkParserErrorHandling), { ...propertyOptions, numRuns: 1000 })
})

it('merges any history into alternating roles without losing content or mutating the input', () => {
  const messageArbitrary = fc.record({
    role: fc.constantFrom('system', 'user', 'assistant', 'tool'),
    content: fc.uuid(),
  })
  const checkAlternation = (messages) => {
    const merged = mergeMessages(messages.map(Object.freeze))
    for (const [index, { role }] of merged.entries()) {
      if (index > 0) expect(role).not.toBe('system')
      if (role !== 'tool') expect(merged[index + 1]?.role).not.toBe(role)
    }
    expect(merged.flatMap(({ content }) => content.split('\n\n'))).toEqual(messages.map(({ content }) => content))
  }
  fc.assert(fc.property(fc.array(messageArbitrary), checkAlternation), propertyOptions)
})

it('names a tool result after the latest tool call with the same id', () => {
  const createToolStep = (name) => [
    { role: 'assistant', content: '', toolCalls: [{ id: '0', name, arguments: '{}' }] },
    { role: 'tool', content: '', toolCallId: '0', name: '' },
  ]
  expect(
    mergeMessages([...createToolStep('read'), ...createToolStep('edit')]).flatMap(({ name }) => name ?? []),
  ).toEqual(['read', 'edit'])
})

it('wraps malformed tool arguments in `invalid_json`', () => {
  const encoder = messagesAdapter.parseHead({ model: 'm' }).createEncoder({ id: '1', inputTokens: 1 })
  const toolCalls = [{ id: 'a', name: 'run', arguments: '{"cut' }]
  const { content } = encoder.buildBody({ finish: 'stop', text: '', reasoning: '', toolCalls, usage: null })
  expect(content[0].input).toEqual({ invalid_json: '{"cut' })
})

it('merges 100,000 consecutive tool calls into one message without mutating the input', () => {
  const createReply = (id) =>
    Object.freeze({ role: 'assistant', content: '', toolCalls: Object.freeze([{ id, name: 'f' }]) })
  const [merged, ...remaining] = mergeMessages(Array.from({ length: 100_000 }, (_, n) => createReply(`c${n}`)))
  expect([merged.toolCalls.length, remaining]).toEqual([100_000, []])
})
