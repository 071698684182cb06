import { deserialize, serialize } from 'node:v8'
import { PrecompiledNormalizer } from '@huggingface/tokenizers'

/** The fields of a SentencePiece Unigram `tokenizer.json` that determine the token ids. */
interface TokenizerDefinition {
  normalizer: { type: 'Precompiled'; precompiled_charsmap: string }
  model: { unk_id: number; vocab: [piece: string, score: number][] }
  added_tokens: { id: number; content: string }[]
}

/** The vocabulary in flat arrays, sorted by piece. It loads without creating an object for each piece. */
interface CompiledTokenizer {
  normalizer: TokenizerDefinition['normalizer']
  /** Piece `i` consists of the UTF-16 code units from `offsets[i]` to `offsets[i + 1]`. */
  codeUnits: Uint16Array
  offsets: Uint32Array
  ids: Uint32Array
  scores: Float64Array
  startId: number
  endId: number
  unknownId: number
  unknownScore: number
}

const WORD_PREFIX = '▁'
/** SentencePiece scores an unknown character this much below the least probable piece. */
const UNKNOWN_PENALTY = 10

/**
 * Returns the data for `UnigramTokenizer`. Special tokens are left out of the vocabulary, so `</s>` in a message is
 * tokenized as text.
 */
export function compileTokenizer({ normalizer, model, added_tokens: specialTokens }: TokenizerDefinition): Uint8Array {
  const getSpecialId = (content: string): number => {
    const token = specialTokens.find((candidate) => candidate.content === content)
    if (!token) throw new Error(`The tokenizer has no special token "${content}".`)
    return token.id
  }
  const specialIds = new Set(specialTokens.map(({ id }) => id))
  const entries = model.vocab
    .map(([piece, score], id) => ({ piece, score, id }))
    .filter(({ id }) => !specialIds.has(id))
    .sort((a, b) => (a.piece < b.piece ? -1 : 1))
  const pieces = entries.map(({ piece }) => piece).join('')
  const offsets = new Uint32Array(entries.length + 1)
  for (const [i, { piece }] of entries.entries()) offsets[i + 1] = (offsets[i] as number) + piece.length
  return serialize({
    normalizer,
    codeUnits: Uint16Array.from({ length: pieces.length }, (_, i) => pieces.charCodeAt(i)),
    offsets,
    ids: Uint32Array.from(entries, ({ id }) => id),
    scores: Float64Array.from(entries, ({ score }) => score),
    startId: getSpecialId('<s>'),
    endId: getSpecialId('</s>'),
    unknownId: model.unk_id,
    unknownScore: entries.reduce((minimum, { score }) => Math.min(minimum, score), 0) - UNKNOWN_PENALTY,
  } satisfies CompiledTokenizer)
}

/** Replaces the Unigram model of `@huggingface/tokenizers`, which builds a trie of the vocabulary on every load. */
export class UnigramTokenizer {
  readonly #data: CompiledTokenizer
  readonly #normalizer: PrecompiledNormalizer

  /** `compiledBytes` is the result of `compileTokenizer`. */
  constructor(compiledBytes: Uint8Array) {
    this.#data = deserialize(compiledBytes)
    this.#normalizer = new PrecompiledNormalizer(this.#data.normalizer)
  }

  /** Returns the token ids of `text`, between the start and end tokens. */
  encodeText(text: string): number[] {
    const words = this.#normalizer.normalize(text).match(/[^\p{White_Space}▁]+/gu) ?? []
    return [this.#data.startId, ...words.flatMap((word) => this.#encodeWord(WORD_PREFIX + word)), this.#data.endId]
  }

  /** Finds the segmentation of `word` with the highest total score, by the Viterbi algorithm. */
  #encodeWord(word: string): number[] {
    const { ids, scores, offsets, unknownId, unknownScore } = this.#data
    // Element `end` describes the last piece of the best segmentation of the first `end` code units.
    const bestPaths = [{ score: 0, start: 0, id: unknownId }]
    const offerPiece = (start: number, end: number, id: number, pieceScore: number): void => {
      const score = (bestPaths[start]?.score as number) + pieceScore
      if (score > (bestPaths[end]?.score ?? Number.NEGATIVE_INFINITY)) bestPaths[end] = { score, start, id }
    }
    let start = 0
    for (const character of word) {
      let isKnownCharacter = false
      let [low, high] = [0, ids.length]
      for (let length = 1; start + length <= word.length && low < high; length++) {
        const codeUnit = word.charCodeAt(start + length - 1)
        low = this.#findLowerBound(low, high, length - 1, codeUnit)
        high = this.#findLowerBound(low, high, length - 1, codeUnit + 1)
        if (low === high || (offsets[low + 1] as number) - (offsets[low] as number) !== length) continue
        offerPiece(start, start + length, ids[low] as number, scores[low] as number)
        isKnownCharacter ||= length === character.length
      }
      if (!isKnownCharacter) offerPiece(start, start + character.length, unknownId, unknownScore)
      start += character.length
    }
    const tokenIds: number[] = []
    for (let path = bestPaths[word.length]; path && path !== bestPaths[0]; path = bestPaths[path.start]) {
      // Consecutive unknown characters form one token.
      if (path.id !== unknownId || tokenIds.at(-1) !== unknownId) tokenIds.push(path.id)
    }
    return tokenIds.reverse()
  }

  /**
   * Returns the first index from `start` to `end` whose piece has at least `codeUnit` at `position`. The pieces in that
   * range must share their first `position` code units.
   */
  #findLowerBound(start: number, end: number, position: number, codeUnit: number): number {
    const { codeUnits, offsets } = this.#data
    let [low, high] = [start, end]
    while (low < high) {
      const middle = (low + high) >>> 1
      const offset = (offsets[middle] as number) + position
      if (offset < (offsets[middle + 1] as number) && (codeUnits[offset] as number) >= codeUnit) high = middle
      else low = middle + 1
    }
    return low
  }
}
