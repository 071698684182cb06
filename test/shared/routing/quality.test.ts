import { expect, test } from 'vitest'
import { applyQualitySetting } from '../../../src/shared/routing/quality.ts'
import { BUILT_IN_ROUTES } from '../../../src/shared/routing/routes.ts'

const sweepQuality = (routeName, key) =>
  [0, 0.25, 0.75, 1].map((quality) => applyQualitySetting(BUILT_IN_ROUTES[routeName], quality)[key])

test('quality 0.5 leaves every route unchanged', () => {
  for (const route of Object.values(BUILT_IN_ROUTES)) expect(applyQualitySetting(route, 0.5)).toEqual(route)
})

test('higher quality shifts each threshold toward the capable tier', () => {
  expect(sweepQuality('auto', 'threshold')).toEqual([1, 0.75, 0.25, 0])
  expect(sweepQuality('classifier', 'base_threshold')).toEqual([0, 0.25, 0.75, 1])
  expect(sweepQuality('stage', 'confidence_threshold')).toEqual([0.75, 0.625, 0.375, 0.25])
})
