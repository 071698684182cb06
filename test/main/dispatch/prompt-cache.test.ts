import { expect, test } from 'vitest'
import { buildFollowUpRequest, shouldCachePrefix } from '../../../src/main/dispatch/prompt-cache.ts'

const createUserMessage = (content) => ({ role: 'user', content })
const createPrefix = (tokenCount) => ({ messages: [createUserMessage('x'.repeat(tokenCount * 3.5))] })

test('a prefix is worth caching from 500 tokens', () => {
  expect(shouldCachePrefix(createPrefix(490))).toBe(false)
  expect(shouldCachePrefix(createPrefix(500))).toBe(true)
})

test('a follow-up retains the messages and tools of its prefix', () => {
  const prefix = {
    messages: [createUserMessage('Hi'), { role: 'assistant', content: 'Hello' }],
    tools: [{ name: 'grep' }],
  }
  expect(buildFollowUpRequest(prefix, 'Why?', { contextWindow: null })).toEqual({
    messages: [...prefix.messages, createUserMessage('Why?')],
    tools: prefix.tools,
  })
  expect(prefix.messages).toHaveLength(2)
})

test('a follow-up to an unanswered message alternates roles', () => {
  const prefix = { messages: [createUserMessage('Hi')] }
  expect(buildFollowUpRequest(prefix, 'Why?', { contextWindow: null }).messages).toEqual([
    createUserMessage('Hi'),
    { role: 'assistant', content: '[No reply yet.]' },
    createUserMessage('Why?'),
  ])
  expect(buildFollowUpRequest(prefix, 'Why?', { contextWindow: null, quotesReply: true }).messages).toEqual([
    createUserMessage('Hi\n\nWhy?'),
  ])
})

test('a follow-up is null if its answer would exceed contextWindow', () => {
  const prefix = createPrefix(1000)
  expect(buildFollowUpRequest(prefix, 'Why?', { contextWindow: 1100 })).toBeNull()
  expect(buildFollowUpRequest(prefix, 'Why?', { contextWindow: 1200 })).not.toBeNull()
  expect(buildFollowUpRequest({ ...prefix, maxTokens: 300 }, 'Why?', { contextWindow: 1200 })).toBeNull()
})
