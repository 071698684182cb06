/**
 * Sends SIGKILL to Turnout at pseudo-random times and fails on data loss.
 * Usage: `npm run build && xvfb-run -a node bench/kills.ts [SEED]`
 */
import assert from 'node:assert/strict'
import { KILL_PHASES, killDuringPhase } from '../test/support/crash/kill-process.ts'
import { killWindowDuringReply } from '../test/support/crash/kill-window.ts'

const KILLS_PER_PHASE = 25
const MAX_LOST_MS = 1000

const seed = Number(process.argv[2] ?? 1)

function reportPhase(phaseName: string, lostMs: number[]): void {
  const maxLostMs = Math.max(...lostMs)
  console.log(`${phaseName}: ${lostMs.length} kills, at most ${maxLostMs} ms of a reply lost, and nothing else`)
  assert(
    maxLostMs <= MAX_LOST_MS,
    `Expected at most ${MAX_LOST_MS} ms of lost output in "${phaseName}", but got ${maxLostMs} ms.`,
  )
}

await Promise.all(
  KILL_PHASES.map(async (phase) => reportPhase(`mid-${phase}`, await killDuringPhase(phase, KILLS_PER_PHASE, seed))),
)
reportPhase('the window, mid-stream', await killWindowDuringReply(KILLS_PER_PHASE, seed))
