import { crc32 } from 'node:zlib'

/**
 * Returns the `examples` with positive weight, sorted by a hash of `text` so that input order does not affect a fit.
 */
export function shuffleExamples<Example extends { text: string; weight: number }>(
  examples: readonly Example[],
): Example[] {
  return examples
    .filter(({ weight }) => weight > 0)
    .map((example) => ({ example, key: crc32(example.text) }))
    .sort((a, b) => a.key - b.key)
    .map(({ example }) => example)
}
