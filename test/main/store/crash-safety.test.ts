import { expect, test } from 'vitest'
import { KILL_PHASES, killDuringPhase } from '../../support/crash/kill-process.ts'

test.concurrent.each(KILL_PHASES)(
  'killing the process during %s loses no message or decision and leaves no partial file',
  async (phase) => expect(await killDuringPhase(phase, 1, 3)).toHaveLength(1),
  60_000,
)
