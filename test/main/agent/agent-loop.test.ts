import { setImmediate as yieldToEventLoop } from 'node:timers/promises'
import { describe, expect, test, vi } from 'vitest'
import { runAgentLoop } from '../../../src/main/agent/agent-loop.ts'

const USER_MESSAGE = { role: 'user', content: 'Go.' }

const createCall = (name, args = {}) => ({ id: 'call', name, arguments: JSON.stringify(args) })
const createTool = (name, getContent, readOnly = true) => ({
  name,
  description: `The ${name} tool.`,
  parameters: { type: 'object' },
  class: 'read',
  readOnly,
  execute: async (args, context) => ({ content: await getContent(args, context), class: 'read', outcome: 'ok' }),
})
const ECHO_TOOL = createTool('echo', ({ text }) => text)
const getToolResults = ({ messages }) => messages.filter(({ role }) => role === 'tool').map(({ content }) => content)

/** Runs the loop against a fake model that returns `replies` in order, and then the text "Done.". */
async function runWithReplies(replies, options = {}) {
  const steps = []
  const events = []
  const result = await runAgentLoop({
    messages: Object.freeze([USER_MESSAGE]),
    tools: [ECHO_TOOL],
    async callModel(step) {
      steps.push(step)
      return {
        status: 'complete',
        text: '',
        toolCalls: [],
        usage: null,
        ...(replies[step.stepIndex] ?? { text: 'Done.' }),
      }
    },
    emit: (event) => events.push(event),
    signal: new AbortController().signal,
    ...options,
  })
  return { result, steps, events }
}

describe('steps', () => {
  test('appends a reply and its tool results to the next step, and sums the usage', async () => {
    const call = createCall('echo', { text: 'hello' })
    const usage = { promptTokens: 10, completionTokens: 2 }
    const { result, steps, events } = await runWithReplies([
      { text: 'Calling.', toolCalls: [call], usage },
      { text: 'Done.', usage },
    ])
    expect(result).toEqual({ outcome: 'completed', text: 'Done.', usage: { promptTokens: 20, completionTokens: 4 } })
    expect(steps[0].tools).toEqual([{ name: 'echo', description: 'The echo tool.', parameters: { type: 'object' } }])
    expect(steps.map(({ messages }) => messages)).toEqual([
      [USER_MESSAGE],
      [
        USER_MESSAGE,
        { role: 'assistant', content: 'Calling.', toolCalls: [call] },
        { role: 'tool', toolCallId: 'call', name: 'echo', content: 'hello' },
      ],
    ])
    expect(events).toEqual([
      { type: 'tools_start', calls: [call] },
      { type: 'tool_result', call, result: { content: 'hello', class: 'read', outcome: 'ok' } },
      { type: 'tools_end' },
    ])
  })

  test.each([
    [{ status: 'length' }, 'failed'],
    [{ status: 'failed', toolCalls: [createCall('echo')] }, 'failed'],
    [{ status: 'stopped', toolCalls: [createCall('echo')] }, 'stopped'],
  ])('the reply %j ends the loop as %s without executing tools', async (reply, outcome) => {
    const { result, events } = await runWithReplies([{ ...reply, text: 'Partial' }])
    expect(result).toMatchObject({ outcome, text: 'Partial' })
    expect(events).toEqual([])
  })

  test('drops the text and tool calls of a superseded reply', async () => {
    const { steps, events } = await runWithReplies([
      { text: 'Draft', toolCalls: [createCall('echo')], isSuperseded: true },
    ])
    expect(steps.map(({ messages }) => messages)).toEqual([[USER_MESSAGE], [USER_MESSAGE]])
    expect(events).toEqual([])
  })

  test('continues from the `messages` that a reply returns', async () => {
    const messages = [{ role: 'user', content: 'Summary' }]
    const { steps } = await runWithReplies([{ toolCalls: [createCall('echo', { text: 'hello' })], messages }])
    expect(steps[1].messages.map(({ content }) => content)).toEqual(['Summary', '', 'hello'])
  })

  test('ends at `maxSteps` after executing the tool calls of the last step', async () => {
    const reply = { toolCalls: [createCall('echo', { text: 'a' })] }
    const { result, steps, events } = await runWithReplies([reply, reply], { maxSteps: 2 })
    expect(result.outcome).toBe('step_limit')
    expect(steps.map(({ isLastStep }) => isLastStep)).toEqual([false, true])
    expect(events.filter(({ type }) => type === 'tool_result')).toHaveLength(2)
  })

  test('rejects with the error of `callModel`, unless `signal` is aborted', async () => {
    await expect(runWithReplies([], { callModel: () => Promise.reject(new Error('broken')) })).rejects.toThrow('broken')
    const abortController = new AbortController()
    const callModel = async () => {
      abortController.abort()
      throw new Error('broken')
    }
    const { result } = await runWithReplies([], { callModel, signal: abortController.signal })
    expect(result.outcome).toBe('stopped')
  })
})

describe('tool calls', () => {
  test.each([
    ['an unknown tool', createCall('cat'), /no tool named "cat".*echo, fail/],
    ['invalid JSON', { ...createCall('echo'), arguments: '{"text' }, /not valid JSON/],
    ['array arguments', createCall('echo', [1]), /one JSON object/],
    ['a tool that rejects', createCall('fail'), /^Error: broken$/],
  ])('sends an error result for %s and continues', async (_name, call, expectedError) => {
    const tools = [ECHO_TOOL, createTool('fail', () => Promise.reject(new Error('broken')))]
    const { result, steps } = await runWithReplies([{ toolCalls: [call] }], { tools })
    expect(result.outcome).toBe('completed')
    expect(getToolResults(steps[1])).toEqual([expect.stringMatching(expectedError)])
  })

  test('parses arguments that are JSON-encoded twice', async () => {
    const { steps } = await runWithReplies([{ toolCalls: [createCall('echo', '{"text":"hello"}')] }])
    expect(getToolResults(steps[1])).toEqual(['hello'])
  })

  test('runs read-only calls concurrently and other calls alone, and returns results in request order', async () => {
    const log = []
    const logCall = async ({ id, tickCount = 1 }) => {
      log.push(`+${id}`)
      for (let tick = 0; tick < tickCount; tick++) await yieldToEventLoop()
      log.push(`-${id}`)
      return id
    }
    const toolCalls = [
      createCall('read', { id: 'a', tickCount: 2 }),
      createCall('read', { id: 'b' }),
      createCall('write', { id: 'c' }),
      createCall('read', { id: 'd' }),
    ]
    const tools = [createTool('read', logCall), createTool('write', logCall, false)]
    const { steps } = await runWithReplies([{ toolCalls }], { tools })
    expect(log.join(' ')).toBe('+a +b -b -a +c -c +d -d')
    expect(getToolResults(steps[1])).toEqual(['a', 'b', 'c', 'd'])
  })

  test('runs at most 8 calls concurrently', async () => {
    let activeCount = 0
    const countActiveCalls = async () => {
      const count = ++activeCount
      await yieldToEventLoop()
      activeCount--
      return String(count)
    }
    const toolCalls = Array.from({ length: 20 }, () => createCall('count'))
    const { steps } = await runWithReplies([{ toolCalls }], { tools: [createTool('count', countActiveCalls)] })
    expect(Math.max(...getToolResults(steps[1]).map(Number))).toBe(8)
  })

  test('skips the remaining calls and steps after an abort, and emits a result for each call', async () => {
    const abortController = new AbortController()
    const abortRun = vi.fn(() => {
      abortController.abort()
      return 'Written.'
    })
    const { result, steps, events } = await runWithReplies(
      [{ toolCalls: [createCall('write'), createCall('write')] }],
      {
        tools: [createTool('write', abortRun, false)],
        signal: abortController.signal,
      },
    )
    expect(result.outcome).toBe('stopped')
    expect(steps).toHaveLength(1)
    expect(abortRun).toHaveBeenCalledOnce()
    expect(events.flatMap((event) => event.result?.outcome ?? [])).toEqual(['ok', 'stopped'])
  })
})
