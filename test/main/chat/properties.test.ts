import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseRoleReply } from '../../../src/main/classification/roles/role-prompt.ts'
import { findNewestDescendant, getMessagePath } from '../../../src/main/store/message-tree.ts'
import { BUILT_IN_ROLES } from '../../../src/shared/routing/roles.ts'
import { startTestApp } from '../../support/app.ts'
import { createModels, getWireText, isSummaryRequest } from '../../support/history.ts'

const PROPERTY_OPTIONS = { seed: 7, numRuns: 200 }

test("the path to a message's newest leaf is a contiguous chain from a root through that message", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(), { minLength: 1, maxLength: 40 }), fc.nat(), (parentSeeds, nodeSeed) => {
      const tree = parentSeeds.map((n, index) => ({
        id: `m${index}`,
        parent: n % (index + 1) === index ? null : `m${n % (index + 1)}`,
      }))
      const { id } = tree[nodeSeed % tree.length]
      const path = getMessagePath(tree, findNewestDescendant(tree, id))
      expect(path.map(({ parent }) => parent)).toEqual([null, ...path.slice(0, -1).map((message) => message.id)])
      expect(path.map((message) => message.id)).toContain(id)
      expect(tree.some(({ parent }) => parent === path.at(-1).id)).toBe(false)
    }),
    PROPERTY_OPTIONS,
  )
})

const turnsArbitrary = fc.array(
  fc.record({
    role: fc.constantFrom(...Object.keys(BUILT_IN_ROLES)),
    tier: fc.constantFrom(undefined, undefined, 'efficient', 'capable'),
    ending: fc.constantFrom('complete', 'complete', 'tool_call', 'stop', 'broken_stream'),
    wordCount: fc.integer({ min: 1, max: 900 }),
  }),
  { minLength: 6, maxLength: 12, size: 'max' },
)

/**
 * Plays `turns` in a new conversation, and passes each reply request to `checkRequest` with the path at that time. Each
 * message has a unique `#tag#`.
 */
async function playTurns({ app, server }, turns, checkRequest) {
  const { id } = app.store.conversations.create()
  for (const [index, { role, tier, ending, wordCount }] of turns.entries()) {
    const calls = []
    server.reply = (request) => {
      if (isSummaryRequest(request)) return 'NOTES'
      calls.push([request, structuredClone(app.chat.getView(id).messages)])
      const text = `#reply${index}.${calls.length}# ${'word '.repeat(wordCount)}`
      if (ending === 'tool_call' && calls.length === 1)
        return { text, toolCalls: [{ name: `#tool${index}#`, arguments: {} }] }
      return { text, end: { stop: 'hang', broken_stream: 'cut' }[ending] }
    }
    const unsubscribe = app.chat.events.subscribe(({ type }) => {
      if (type === 'delta' && ending === 'stop') void app.chat.stopTurn(id)
    })
    const { error } = await app.chat.sendMessage(id, `#user${index}#`, { role, ...(tier && { tier }) })
    unsubscribe()
    expect(calls, `Turn ${index}: ${error}`).toHaveLength(ending === 'tool_call' ? 2 : 1)
    for (const call of calls) checkRequest(...call)
  }
}

test('every message on the branch is sent once or covered by a visible summary that is sent', async () => {
  let summarizedCount = 0
  const windowsArbitrary = fc.constantFrom([2048, 2048], [2048, 4096], [4096, 4096], [2048, 32_768])
  await fc.assert(
    fc.asyncProperty(turnsArbitrary, windowsArbitrary, async (turns, windows) => {
      await playTurns(await startTestApp({ models: createModels(...windows) }), turns, (request, path) => {
        const wireText = getWireText(request)
        const summary = path.findLast(({ kind, text }) => kind === 'summary' && wireText.includes(text))
        const coveredCount = summary ? path.findIndex(({ id }) => id === (summary.keptFrom ?? summary.id)) : 0
        summarizedCount += coveredCount
        const verbatimText = wireText.replace(summary?.text ?? '', '')
        for (const { kind, text } of [...path.slice(coveredCount), path.findLast(({ kind }) => kind === 'user')]) {
          if (kind !== 'summary' && kind !== 'notice' && text) expect(verbatimText.split(text)).toHaveLength(2)
        }
      })
    }),
    { seed: 7, numRuns: 12, endOnFailure: true },
  )
  expect(summarizedCount).toBeGreaterThan(0)
})

test('each request extends the previous one across switches between built-in roles', async () => {
  const fixture = await startTestApp()
  await fc.assert(
    fc.asyncProperty(turnsArbitrary, async (turns) => {
      let previousBody = null
      await playTurns(fixture, turns, ({ body }) => {
        previousBody ??= body
        expect(body.tools).toEqual(previousBody.tools)
        expect(body.messages.slice(0, previousBody.messages.length)).toEqual(previousBody.messages)
        previousBody = body
      })
    }),
    { seed: 7, numRuns: 8 },
  )
})

test('parses a role name with any surrounding text and prefers the longest match', () => {
  const names = ['ml', 'ml-worker', 'c.d', 'default']
  const affix = fc.constantFrom('', ' ', '"', '.\n', '**', ' I would pick: ')
  fc.assert(
    fc.property(affix, fc.constantFrom(...names), affix, (prefix, name, suffix) => {
      expect(parseRoleReply(prefix + name.toUpperCase() + suffix, names)).toBe(name)
    }),
    PROPERTY_OPTIONS,
  )
  expect(['', 'html', 'cxd'].map((reply) => parseRoleReply(reply, names))).toEqual([null, null, null])
})
