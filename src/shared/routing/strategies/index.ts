import { advisorStrategy } from './advisor.ts'
import { autoStrategy } from './auto.ts'
import { classifierStrategy } from './classifier.ts'
import { escalationStrategy } from './escalation.ts'
import { capableStrategy, efficientStrategy } from './fixed.ts'
import { planExecuteStrategy } from './plan-execute.ts'
import { randomStrategy } from './random.ts'
import { stageStrategy } from './stage.ts'

/** Every route type, in display order. The settings schema, the built-in routes and the route forms derive from this. */
export const ROUTE_STRATEGIES = [
  autoStrategy,
  stageStrategy,
  planExecuteStrategy,
  escalationStrategy,
  advisorStrategy,
  classifierStrategy,
  randomStrategy,
  efficientStrategy,
  capableStrategy,
] as const
