import { PassThrough } from 'node:stream'
import { expect, onTestFinished, test } from 'vitest'
import { attachTerminalPrompter } from '../../../src/main/cli/terminal-prompter.ts'
import { COLOUR_QUESTION, createPromptQueue } from '../../support/prompt-queue.ts'

const LS_REQUEST = { tool: 'bash', args: { command: 'ls' } }

function createTerminal(inputText, options = {}) {
  const queue = createPromptQueue({ attached: false })
  const input = new PassThrough().end(inputText)
  const outputLines = []
  onTestFinished(
    attachTerminalPrompter(queue.prompts, { ...options, input, writeLine: (line) => outputLines.push(line) }),
  )
  return { ...queue, input, getOutput: () => outputLines.join('\n') }
}

test('piped lines answer prompts in order, and an out-of-range number is rejected', async () => {
  const { callClarify, requestApproval, getOutput } = createTerminal('9\r\n2\r\n\r\n4\r\nMauve\r\n7\r\n1\r\nnot now')
  const { responses } = await (await callClarify({ questions: [COLOUR_QUESTION, COLOUR_QUESTION] })).result
  expect(responses.map((response) => response.user_response)).toEqual(['Green', 'Mauve'])
  expect(await requestApproval(LS_REQUEST)).toEqual({ granted: true })
  expect((await requestApproval(LS_REQUEST)).content).toContain('not now')
  expect(getOutput()).toContain('  1. Red (Recommended)\n  2. Green\n  3. Dark blue\n  4. Other')
  expect(getOutput()).toContain('"9" is not a choice')
})

test('a numeric choice takes precedence over a position, and the positions are not printed', async () => {
  const { callClarify, getOutput } = createTerminal('2\n4\n16\n')
  const questions = Array(3).fill({ question: 'How many?', choices: ['2', '4', '8'] })
  const { responses } = await (await callClarify({ questions })).result
  expect(responses.map((response) => response.user_response)).toEqual(['2', '4', '16'])
  expect(getOutput()).toContain('  - 2 (Recommended)\n  - 4\n  - 8\n  - Other')
})

test('EOF resolves a question as undelivered and an approval as denied', async () => {
  const { callClarify, requestApproval } = createTerminal('1\n')
  expect(await (await callClarify({ questions: [COLOUR_QUESTION, COLOUR_QUESTION] })).result).toMatchObject({
    outcome: 'undelivered',
    responses: [{ user_response: 'Red' }, { status: 'unanswered' }],
  })
  expect(await requestApproval(LS_REQUEST)).toMatchObject({ outcome: 'denied' })
})

test('--yes approves a call without storing a grant or reading stdin', async () => {
  const { requestApproval, prompts, input } = createTerminal('unread\n', { yes: true })
  expect(await requestApproval(LS_REQUEST)).toEqual({ granted: true })
  expect(prompts.grants.list()).toEqual([])
  expect(String(input.read())).toBe('unread\n')
})
