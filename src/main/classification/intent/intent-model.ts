import { readExampleFile } from '../../embedding/example-file.ts'
import type { EmbedTexts } from '../../embedding/vectors.ts'
import { type EmbeddedText, fitTextRegression } from '../fits/text-regression.ts'

const EXAMPLE_URLS = [
  new URL('./examples/complaint.txt', import.meta.url),
  new URL('./examples/small-talk.txt', import.meta.url),
  new URL('./examples/continuation.txt', import.meta.url),
  new URL('./examples/request.txt', import.meta.url),
]

/** One-versus-rest scores: near 1 for a typical member of the class, and near 0 for other texts. */
export interface IntentScores {
  complaint: number
  smallTalk: number
  /** A request that depends on the previous turn. */
  continuation: number
  /** A self-contained request. */
  request: number
}

export type IntentModel = (input: EmbeddedText) => IntentScores

export async function createIntentModel(embedTexts: EmbedTexts): Promise<IntentModel> {
  const examples = []
  for (const url of EXAMPLE_URLS) {
    const texts = (await readExampleFile(url)).map((text) => text.normalize('NFKC'))
    const targets = EXAMPLE_URLS.map((classUrl) => Number(classUrl === url))
    const vectors = await embedTexts(texts)
    examples.push(...vectors.map((vector, i) => ({ text: texts[i] as string, vector, targets })))
  }
  const predictScores = await fitTextRegression(examples, { penalty: 0.5, termWeight: 0.9 })
  return (input) => {
    const [complaint = 0, smallTalk = 0, continuation = 0, request = 0] = predictScores(input)
    return { complaint, smallTalk, continuation, request }
  }
}
