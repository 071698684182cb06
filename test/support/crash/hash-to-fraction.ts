import { hash } from 'node:crypto'

/** Maps `seed` deterministically to a number in [0, 1). */
export function hashToFraction(...seed: (string | number)[]): number {
  return hash('sha256', seed.join(' '), 'buffer').readUInt32BE() / 2 ** 32
}
