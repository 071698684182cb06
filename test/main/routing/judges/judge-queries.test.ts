import { expect, test } from 'vitest'
import { createAdvisorQuery, parseAdvice } from '../../../../src/main/routing/judges/advisor-query.ts'
import { createEscalationQuery } from '../../../../src/main/routing/judges/escalation-query.ts'
import { createForecastQuery } from '../../../../src/main/routing/judges/forecast-query.ts'
import { routeSchema } from '../../../../src/shared/routing/routes.ts'
import { formatVerdict } from '../../../support/routes.ts'

const createUserMessage = (content) => ({ role: 'user', content })
const createToolSteps = (count) =>
  Array.from({ length: count }, (_, index) => [
    {
      role: 'assistant',
      content: '',
      toolCalls: [{ id: `${index}`, name: 'bash', arguments: `{"command":"step ${index}"}` }],
    },
    { role: 'tool', toolCallId: `${index}`, name: 'bash', content: `${'x'.repeat(3000)} end ${index}` },
  ]).flat()
const longTranscript = [
  { role: 'system', content: 'Be good.' },
  createUserMessage('Old task'),
  ...createToolSteps(50),
  createUserMessage('Fix the parser'),
  ...createToolSteps(50),
  createUserMessage('go on'),
  ...createToolSteps(100),
]

test.each([18_000, 3000])(
  'escalation input limited to %i characters includes the current task and the latest step',
  (maxChars) => {
    const input = createEscalationQuery('STRONG_EVALUATION', longTranscript, 2).buildInput(maxChars)
    expect(input.length).toBeLessThanOrEqual(maxChars)
    expect(input).toMatch(/^STRONG_EVALUATION\n.*go on.*Fix the parser.*step 99.*end 99"$/s)
    expect(input).not.toContain('Old task')
  },
)

test('parses a verdict in a code fence and rejects an incomplete or invalid one', () => {
  const { parseVerdict } = createEscalationQuery('EFFICIENT_EVALUATION', [], 1)
  expect(parseVerdict(`\`\`\`json\n${formatVerdict(true)}\n\`\`\``)).toMatchObject({ escalate: true })
  for (const invalidText of ['', 'yes', '{"escalate":true}', formatVerdict(true, { category: 'mood' })])
    expect(parseVerdict(invalidText)).toBeNull()
})

test.each([
  ['{"verdict":"REDO","fixes":"1. Test it"}', { verdict: 'redo', text: '1. Test it' }],
  ['**Final verdict:** *redo* - Test it', { verdict: 'redo', text: 'Test it' }],
  ['REDO', { verdict: 'redo', text: 'REDO' }],
  ['> approve', { verdict: 'approve', text: '' }],
  ['Approved', null],
  ['I would not APPROVE', null],
])('parses the advisor response %j', (responseText, expected) => expect(parseAdvice(responseText)).toEqual(expected))

test('truncated advisor input retains the request and reply and reports `omittedChars`', () => {
  const query = createAdvisorQuery([...longTranscript, { role: 'assistant', content: 'All done.' }], {
    turnCount: 2,
    maxChars: 5000,
  })
  const input = query.buildInput(5000)
  expect(input).toMatch(/Fix the parser.*Be good.*left out.*end 99.*All done/s)
  expect(input.length).toBeLessThan(5100)
  expect(query.omittedChars).toBeGreaterThan(600_000)
})

test.each([
  ['SUP-2', 'supported', 0.5, 'efficient'],
  ['none', 'unmatched', 0.55, 'capable'],
  ['UNC-1', 'uncertain', 0.6, 'efficient'],
  ['LIM-1', 'unsupported', 0.69, 'capable'],
  ['LIM-1', 'supported', 0.99, null],
  ['SUP-1', 'supported', 1.5, null],
])(
  'a forecast with rule %s, boundary %s and `p_solve` %d selects %s',
  (primary_rule, capability_boundary, p_solve, tier) => {
    const { parseVerdict } = createForecastQuery(routeSchema.parse({ type: 'classifier', threshold_step: 0.1 }), [], 1)
    expect(parseVerdict(JSON.stringify({ crux: 'Parsing', primary_rule, capability_boundary, p_solve }))).toBe(tier)
  },
)

test('`recent_turn_window` never separates a tool result from its call', () => {
  const buildInput = (windowSize) =>
    createForecastQuery(
      routeSchema.parse({ type: 'classifier', recent_turn_window: windowSize }),
      longTranscript,
      2,
    ).buildInput(9000)
  expect(buildInput(0)).toBe('[user] "Fix the parser"\n[user] "go on"')
  expect(buildInput(1)).toMatch(/step 99.*end 99/s)
})
