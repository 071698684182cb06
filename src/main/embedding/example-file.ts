import { readFile } from 'node:fs/promises'

/** Reads one example per line from `file`. The built-in examples were generated and labeled by a model. */
export async function readExampleFile(file: URL): Promise<string[]> {
  return (await readFile(file, 'utf8')).trim().split(/\r?\n/)
}
