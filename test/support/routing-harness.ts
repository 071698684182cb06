import { vi } from 'vitest'
import { JudgeClient } from '../../src/main/routing/judges/judge-client.ts'
import { reviewReply, routeCall, routeExternalCall } from '../../src/main/routing/route-call.ts'
import { applyRouteNotes } from '../../src/main/routing/route-notes.ts'
import { createTestRouteSession } from './routes.ts'

const TOOL_CALL = { id: 'c', name: 'bash', arguments: '{}' }

/**
 * Creates a session on `route` with a mock dispatcher. Each of `judgeResponses` is a response text, a promise of one,
 * or partial reply fields.
 */
export function createRoutingHarness(route, judgeResponses, { window = 32_768, settings, savedState } = {}) {
  const routing = createTestRouteSession(route, settings, savedState)
  const sentCalls = []
  const recordedReviews = []
  const streamedTexts = []
  const createServedModel = ({ tier }) => ({ tier, endpoint: tier, model: 'm', zone: 'device', window })
  const state = { isFinal: false, messages: [{ role: 'user', content: 'Fix it' }] }
  const dispatch = {
    predictModel: async (target) => (routing.settings.tiers[target.tier].enabled ? createServedModel(target) : null),
    async send(call) {
      sentCalls.push(call)
      const baseReply = {
        finish: 'stop',
        error: null,
        attempts: [],
        toolCalls: [],
        served: createServedModel(call.target),
      }
      if (call.purpose === 'judge') {
        const judgeResponse = await (typeof judgeResponses === 'string' ? judgeResponses : judgeResponses.shift())
        return { ...baseReply, ...(typeof judgeResponse === 'string' ? { text: judgeResponse } : judgeResponse) }
      }
      const text = `draft ${sentCalls.length}`
      call.onEvent({ type: 'text', text })
      if (!state.isFinal) call.onEvent({ type: 'tool_call', call: TOOL_CALL })
      return { ...baseReply, text, toolCalls: state.isFinal ? [] : [TOOL_CALL] }
    },
  }
  const dependencies = {
    dispatch,
    judges: new JudgeClient(dispatch),
    labels: { recordDecision() {}, recordReply() {}, recordReview: (_id, review) => recordedReviews.push(review) },
  }
  const getTranscript = vi.fn(() => state.messages)
  const call = {
    routing,
    routingInput: {},
    decisionContext: { conversationId: 'c', turnId: 't' },
    buildRequest: (notes) => applyRouteNotes({ messages: state.messages }, notes),
    getTranscript,
    maxZone: 'cloud',
    conversationId: 'c',
    sessionId: 's',
    signal: new AbortController().signal,
    onEvent: ({ text }) => text && streamedTexts.push(text),
  }
  async function runStep() {
    const routedReply = await routeCall(dependencies, call)
    const review = await reviewReply(dependencies, call, routedReply, true)
    return [routedReply.decision.reason, review?.verdict].filter(Boolean).join(' ')
  }
  async function runSteps(count) {
    const outcomes = []
    while (outcomes.length < count) outcomes.push(await runStep())
    return outcomes
  }
  const getJudgeCalls = () => sentCalls.filter(({ purpose }) => purpose === 'judge')
  return {
    routing,
    state,
    call,
    sentCalls,
    recordedReviews,
    streamedTexts,
    getTranscript,
    runStep,
    runSteps,
    getJudgeCalls,
    runExternalCall: () => routeExternalCall(dependencies, call),
  }
}
