// @module-tag models
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import {
  applyDifficultyFit,
  applyRoleFit,
  computeAccuracy,
  computeApgr,
  fitDifficulty,
  fitRoles,
} from '../../../../src/main/classification/fits/index.ts'
import { resolveRoles } from '../../../../src/shared/routing/roles.ts'
import { readJsonLinesFile } from '../../../support/read-json-lines.ts'
import { createSampleBuilder } from '../../../support/sample-builder.ts'

const cookingRoles = resolveRoles({ cooking: { description: 'Recipes, baking and kitchen technique' } }).filter(
  ({ name }) => name === 'cooking',
)
const roles = [...resolveRoles({}), ...cookingRoles]
const roleNames = roles.map(({ name }) => name)
let sampler: Awaited<ReturnType<typeof createSampleBuilder>>
beforeAll(async () => {
  sampler = await createSampleBuilder(roles)
})
afterAll(() => sampler.close())

const roundTripJson = (fit) => JSON.parse(JSON.stringify(fit))
const createRoleExample = async ({ text, role }) => ({ ...(await sampler.buildSample(text)).role, role, weight: 1 })
const createDifficultyExample = async (text, efficient_ok, capable_ok) => ({
  ...(await sampler.buildSample(text)).difficulty,
  efficient_ok,
  capable_ok,
  weight: 1,
})
const predictRole = async (fit, text, enabledRoleNames = roleNames) =>
  applyRoleFit(fit, (await sampler.buildSample(text)).role, enabledRoleNames).ranking[0].role
const predictDifficulty = async (fit, text) => applyDifficultyFit(fit, (await sampler.buildSample(text)).difficulty)

const rows = readJsonLinesFile(join(import.meta.dirname, '../../../fixtures/routing/role-messages.jsonl'))
type RoleExample = Awaited<ReturnType<typeof createRoleExample>>
let examples: RoleExample[]
let rerouteExample: RoleExample
beforeAll(async () => {
  examples = await Promise.all(rows.filter(({ role }) => role !== 'default').map(createRoleExample))
  rerouteExample = await createRoleExample({
    text: 'write a SQL query for the monthly sales report',
    role: 'ops-worker',
  })
})

describe('role fit', () => {
  test('one label reclassifies similar messages and fewer than 4 others', async () => {
    const fit = roundTripJson(fitRoles([rerouteExample]))
    expect(rerouteExample.prior.ranking[0].role).not.toBe('ops-worker')
    expect(await predictRole(fit, 'write a SQL query for the weekly sales report')).toBe('ops-worker')
    const reclassified = examples.filter(
      (row) => applyRoleFit(fit, row, roleNames).ranking[0].role !== row.prior.ranking[0].role,
    )
    expect(reclassified.length).toBeLessThan(4)
  })

  test('never predicts a disabled role', async () => {
    expect(await predictRole(fitRoles([rerouteExample]), rerouteExample.text, ['default', 'code-worker'])).toBe(
      'code-worker',
    )
  })

  test('still predicts roles that have no labels', async () => {
    const fit = fitRoles(examples)
    expect(await predictRole(fit, 'how long should I bake sourdough bread?')).toBe('cooking')
    expect(await predictRole(fit, 'hi, how are you today?')).toBe('default')
  })

  test('is independent of example order and contains no example text', () => {
    const fit = fitRoles([...examples, rerouteExample])
    expect(fitRoles([rerouteExample, ...examples.toReversed()])).toEqual(fit)
    expect(JSON.stringify(fit)).not.toContain('monthly')
  })

  test('returns the prior when trained on no examples', () => {
    const { ranking, isConfident } = applyRoleFit(roundTripJson(fitRoles([])), rerouteExample, roleNames)
    expect(isConfident).toBe(rerouteExample.prior.isConfident)
    expect(ranking[0].probability).toBeCloseTo(rerouteExample.prior.ranking[0].probability)
  })
})

const createArithmeticPrompt = (n) => `What is ${n} times ${n + 7}?`
const createExamPrompt = (n) =>
  `Analyse and justify in detail which king ruled in ${1500 + n}.\nA. Henry\nB. Louis\nC. Philip\nAnswer:`
let difficultyFit: ReturnType<typeof fitDifficulty>
let difficultyExamples: Awaited<ReturnType<typeof createDifficultyExample>>[]
beforeAll(async () => {
  difficultyExamples = await Promise.all(
    Array.from({ length: 70 }, (_, n) => [
      createDifficultyExample(createArithmeticPrompt(n), false, true),
      createDifficultyExample(createExamPrompt(n), true, true),
    ]).flat(),
  )
  difficultyFit = roundTripJson(fitDifficulty(difficultyExamples))
})

describe('difficulty fit', () => {
  test('overrides the prior for unseen messages similar to the examples', async () => {
    expect(difficultyExamples[0].prior).toBeLessThan(0.5)
    expect(difficultyExamples[1].prior).toBeGreaterThan(0.5)
    expect(await predictDifficulty(difficultyFit, createArithmeticPrompt(312))).toBeGreaterThan(0.5)
    expect(await predictDifficulty(difficultyFit, createExamPrompt(312))).toBeLessThan(0.5)
  })

  test.each(['hi', '', 'Design a lock-free queue and prove it correct'])(
    'returns the prior for the unfamiliar message %j',
    async (text) => {
      expect(await predictDifficulty(difficultyFit, text)).toBe((await sampler.buildSample(text)).difficulty.prior)
    },
  )

  test('uses a failure with a null `capable_ok` and ignores an example with a null `efficient_ok`', async () => {
    const failed = await createDifficultyExample(createArithmeticPrompt(1), false, null)
    expect(applyDifficultyFit(fitDifficulty([failed]), failed)).toBeGreaterThan(failed.prior)
    const unobserved = await createDifficultyExample(createArithmeticPrompt(1), null, true)
    expect(applyDifficultyFit(roundTripJson(fitDifficulty([unobserved])), unobserved)).toBe(unobserved.prior)
  })

  test('is independent of example order', () => {
    expect(roundTripJson(fitDifficulty(difficultyExamples.toReversed()))).toEqual(difficultyFit)
  })
})

test('APGR is higher for the correct order, 0.5 for ties and NaN without a performance gap', () => {
  const computeApgrForScores = (...scores) =>
    computeApgr(scores.map((difficulty, i) => ({ difficulty, efficient_ok: i > 0, capable_ok: true })))
  expect([computeApgrForScores(1, 0), computeApgrForScores(0, 1), computeApgrForScores(1, 1)]).toEqual([
    0.75, 0.25, 0.5,
  ])
  expect(computeApgr([{ difficulty: 1, efficient_ok: true, capable_ok: true }])).toBeNaN()
})

test('accuracy counts an undefined prediction as incorrect', () => {
  expect(
    computeAccuracy([
      { predicted: 'a', role: 'a' },
      { predicted: undefined, role: 'a' },
    ]),
  ).toBe(0.5)
})
