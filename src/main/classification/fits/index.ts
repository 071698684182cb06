export { applyDifficultyFit, type DifficultyFit, fitDifficulty } from './difficulty-fit.ts'
export { computeAccuracy, computeApgr } from './metrics.ts'
export { applyRoleFit, fitRoles, type RoleFit } from './role-fit.ts'
export type { MessageSample } from './sample.ts'
