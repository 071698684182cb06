import { z } from 'zod'
import type { RouteStrategy, StrategyChoice, StrategyNotes } from '../route-strategy.ts'
import { handoffNotesOption } from './common/options.ts'

const PLAN_NOTE =
  'You are the planner for this task. Study it first with tools that only read. Then, before you change anything, write out a concrete plan: the files, the change to each, the order, and how to check the result. Your first edit hands the work to a smaller model, which has only this conversation to go on, so the plan must be complete by then. If the task needs no change, just answer it.'
const EXECUTE_NOTE =
  '[The planning is done and the first edit is made. Carry out the rest of the plan above in order, then check the result.]'

const planExecuteRouteSchema = z.strictObject({
  type: z.literal('plan_execute'),
  handoff_notes: handoffNotesOption,
})

interface PlanState {
  phase: 'planning' | 'handoff' | 'executing'
}

export const planExecuteStrategy: RouteStrategy<typeof planExecuteRouteSchema, PlanState> = {
  schema: planExecuteRouteSchema,
  summary: 'The capable tier plans, and the efficient tier carries it out',
  usageHint: 'For changes to code that are harder to design than to make.',
  stateVersion: 1,
  createState: () => ({ phase: 'planning' }),

  onToolResults({ state }, { changed }): void {
    if (state.phase === 'planning' && changed) state.phase = 'handoff'
  },

  selectTier({ state }): StrategyChoice {
    const { phase } = state
    if (phase === 'handoff') state.phase = 'executing'
    return { tier: phase === 'planning' ? 'capable' : 'efficient', source: 'default', reason: phase }
  },

  takeNotes({ route }, { reason, didSwitchTier }): StrategyNotes {
    if (reason === 'planning') return { system: PLAN_NOTE }
    return reason === 'handoff' && didSwitchTier && route.handoff_notes ? { user: EXECUTE_NOTE } : {}
  },
}
