import { expect, onTestFinished, test, vi } from 'vitest'
import { TurnPrinter } from '../../../src/main/cli/turn-printer.ts'
import type { TurnEvent } from '../../../src/shared/chat/turn-events.ts'
import { TIER_REASONS } from '../../../src/shared/routing/routing.ts'

const createReplyEvent = (id: string, tier: string, fields = {}) => ({
  type: 'message',
  message: {
    kind: 'assistant',
    id,
    text: id,
    status: 'complete',
    served: { tier },
    attempts: [],
    toolCalls: [],
    ...fields,
  },
})

function captureOutput(...events: object[]) {
  const streams = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'] as const) {
    const spy = vi.spyOn(process[name], 'write').mockImplementation((text) => {
      streams[name] += text
      return true
    })
    onTestFinished(() => spy.mockRestore())
  }
  const printer = new TurnPrinter()
  for (const event of events) printer.printEvent(event as TurnEvent)
  return streams
}

test('prints the verdict, skipped tool calls and tier change to stderr once each', () => {
  const review = { judge: 'escalation', verdict: 'escalate', text: 'It is\nstuck.' }
  const superseded = createReplyEvent('first', 'efficient', { review, toolCalls: [{ name: 'write' }] })
  const next = createReplyEvent('second', 'capable', { decision: { tier: 'capable', reason: 'escalated' } })
  const judgingEvent = { type: 'stage', stage: { name: 'judging', detail: 'lab/judge' } }
  const { stdout, stderr } = captureOutput(
    createReplyEvent('first', 'efficient'),
    judgingEvent,
    superseded,
    superseded,
    next,
    next,
  )
  expect(stdout).toBe('first\nsecond\n')
  expect(stderr.trim().split('\n')).toEqual([
    'A judge is reading: lab/judge…',
    'The judge passed this step to the capable tier: It is stuck.',
    'That reply is superseded. Not run: write.',
    `Moved to capable. ${TIER_REASONS.escalated}`,
  ])
})

test('attributes a tier change caused by failover to the failure, not to the routing reason', () => {
  const fallback = createReplyEvent('second', 'capable', { decision: { tier: 'efficient', reason: 'quiet_signals' } })
  expect(captureOutput(createReplyEvent('first', 'efficient'), fallback).stderr).toContain(
    'The efficient tier could not answer',
  )
})
