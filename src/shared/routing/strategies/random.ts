import { z } from 'zod'
import type { RouteStrategy, SessionView, StrategyChoice } from '../route-strategy.ts'
import { addOptionIssue, describeOption } from './common/options.ts'

const SALT_SOURCE_CHARS = 2000

const randomRouteSchema = z
  .strictObject({
    type: z.literal('random'),
    efficient_weight: describeOption(
      'Efficient weight',
      'Its share of calls, against the other.',
      z.number().min(0).default(1),
    ),
    capable_weight: describeOption(
      'Capable weight',
      'Its share of calls, against the other.',
      z.number().min(0).default(1),
    ),
    seed: describeOption('Seed', 'With a seed, the same messages get the same draws.', z.int().optional()),
  })
  .superRefine((route, context) => {
    if (route.efficient_weight + route.capable_weight !== 0) return
    addOptionIssue(
      context,
      'capable_weight',
      'efficient_weight and capable_weight are both 0; at least one must be above 0',
    )
  })

/** Returns a value in [0, 1) that depends only on `seed`, the user message and the task's call count. */
function computeSeededValue(seed: number, session: SessionView): number {
  const digest = session.computeSha256(`${seed} ${session.turn.salt} ${session.task.callCount}`, 'hex')
  return Number.parseInt(digest.slice(0, 8), 16) / 2 ** 32
}

export const randomStrategy: RouteStrategy<typeof randomRouteSchema, null> = {
  schema: randomRouteSchema,
  summary: 'Splits calls between the tiers by chance',
  usageHint: 'For comparing the two tiers on your own work.',
  stateVersion: 1,
  createState: () => null,
  onTurnStart: ({ session }, { text }) => ({ salt: session.computeSha256(text.slice(0, SALT_SOURCE_CHARS), 'base64') }),

  selectTier({ route, session }): StrategyChoice {
    const randomValue = route.seed === undefined ? Math.random() : computeSeededValue(route.seed, session)
    const isEfficient = randomValue < 1 / (1 + route.capable_weight / route.efficient_weight)
    return { tier: isEfficient ? 'efficient' : 'capable', source: 'default', reason: 'random_draw' }
  },
}
