import { expect, test } from 'vitest'
import {
  createEditEvent,
  createMakeEvent,
  createReadEvent,
  createTestRouteSession,
  createToolEvent,
  EASY_MESSAGE,
} from '../../../support/routes.ts'

const [READ, EDIT, NO_OUTPUT, HARD_FAILURE, SOFT_FAILURE] = [
  createReadEvent(),
  createEditEvent(),
  createMakeEvent(''),
  createMakeEvent('AssertionError'),
  createMakeEvent('exit code 2'),
]
const PLAN = createToolEvent('todowrite', { todos: [] }, 'Saved')
const OOM = createMakeEvent('out of memory')
const noMatch = createToolEvent('bash', { command: 'grep foo a.py' }, '', { isError: true })
const createTurnEvents = (turnCount) => Array(turnCount).fill('turn')
const CAPABLE_FIRST = { picker: 'capable_first' }

// Columns: case number, events, dimensions, score, tier and source, expected hold, then initial hold and route options.
test.each([
  [1, [], {}, 0, 'efficient default', 0],
  [2, createTurnEvents(4), {}, 0, 'efficient default', 0],
  [3, [READ, READ, READ], {}, 0, 'efficient default', 0],
  [4, [READ, READ, READ, READ], { exploring: 1 }, 0.462, 'efficient default', 0],
  [5, [NO_OUTPUT, NO_OUTPUT, NO_OUTPUT, PLAN], { exploring: 1 }, 0.462, 'efficient default', 0],
  [6, [EDIT, EDIT, EDIT, EDIT], { production: 1 }, -0.462, 'efficient default', 0],
  [7, [READ, READ, READ, EDIT], { production: 1 / 3 }, -0.165, 'efficient default', 0],
  [8, [SOFT_FAILURE, SOFT_FAILURE], { severity: 0.3 }, 0.211, 'efficient default', 0],
  [9, [HARD_FAILURE], { severity: 0.7 }, 0.462, 'efficient default', 0],
  [10, [NO_OUTPUT, NO_OUTPUT, NO_OUTPUT, SOFT_FAILURE], { severity: 0.3, spinning: 1 }, 0.613, 'capable dimensions', 2],
  [11, [READ, READ, READ, HARD_FAILURE], { severity: 0.7, exploring: 1 }, 0.762, 'capable dimensions', 2],
  [12, [READ, READ, EDIT, HARD_FAILURE], { severity: 0.7, production: 0.5 }, 0.245, 'efficient default', 0],
  [13, [HARD_FAILURE, NO_OUTPUT, NO_OUTPUT, NO_OUTPUT], { spinning: 1 }, 0.462, 'efficient default', 0],
  [14, [OOM], { severity: 1 }, 0.613, 'capable override', 2],
  [
    15,
    [createMakeEvent('ValueError: row 12'), EDIT, createMakeEvent('ValueError: row 97')],
    { severity: 0.7, production: 1 },
    0,
    'capable override',
    2,
  ],
  [16, [createReadEvent('log', 'out of memory')], {}, 0, 'efficient default', 0],
  [17, [createMakeEvent('TypeError: x')], {}, 0, 'efficient default', 0],
  [18, [EDIT], { production: 1 }, -0.462, 'capable hold', 1, { hold: 2 }],
  [19, [OOM], { severity: 1 }, 0.613, 'capable override', 2, { hold: 1 }],
  [
    20,
    [HARD_FAILURE, EDIT, createMakeEvent('5 passed, 0 failed')],
    { severity: 0.7, production: 1 },
    0,
    'efficient default',
    0,
    { hold: 2 },
  ],
  [21, [createMakeEvent('5 passed'), HARD_FAILURE], { severity: 0.7 }, 0.462, 'capable hold', 1, { hold: 2 }],
  [22, [createMakeEvent('3 passed, 1 failed')], {}, 0, 'capable hold', 1, { hold: 2 }],
  [23, [EDIT], { production: 1 }, -0.462, 'efficient dimensions', 0, { ...CAPABLE_FIRST, confidence_threshold: 0.4 }],
  [24, [EDIT], { production: 1 }, -0.462, 'efficient dimensions', 0, CAPABLE_FIRST],
  [25, ['compaction'], {}, 0, 'capable override', 2],
  [
    26,
    [createToolEvent('bash', { command: 'npm test | tail -20' }, 'AssertionError')],
    { severity: 0.7 },
    0.462,
    'efficient default',
    0,
  ],
  [27, [createToolEvent('bash', { command: 'ls x 2>/dev/null' }, '')], {}, 0, 'efficient default', 0],
  [28, [noMatch, noMatch], {}, 0, 'efficient default', 0],
  [29, [HARD_FAILURE, ...createTurnEvents(3)], {}, 0, 'efficient default', 0],
  [30, [createMakeEvent('0 passed')], {}, 0, 'capable hold', 1, { hold: 2 }],
  [31, [createToolEvent('web_fetch', { url: 'https://example.com' }, 'out of memory')], {}, 0, 'efficient default', 0],
])(
  'returns the expected stage decision for case %i',
  (_number, sessionEvents, dimensions, score, expectedDecision, expectedHold, { hold = 0, ...options } = {}) => {
    const session = createTestRouteSession({ type: 'stage', ...options })
    for (const sessionEvent of sessionEvents) {
      if (sessionEvent === 'turn') session.startTurn({ ...EASY_MESSAGE, continuation: true })
      else if (sessionEvent === 'compaction') session.recordCompaction()
      else session.recordToolResults([sessionEvent])
    }
    const stageState = session.state.task.strategy.state
    stageState.remainingHoldCalls = hold
    const { decision } = session.selectTier()
    expect(decision.dimensions).toEqual({ severity: 0, spinning: 0, exploring: 0, production: 0, ...dimensions })
    expect(decision.score).toBeCloseTo(score, 3)
    expect([`${decision.tier} ${decision.source}`, stageState.remainingHoldCalls]).toEqual([
      expectedDecision,
      expectedHold,
    ])
  },
)
