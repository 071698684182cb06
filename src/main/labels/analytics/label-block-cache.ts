import { deserialize, serialize } from 'node:v8'
import type { Database } from '../../store/database.ts'
import { BLOCK_BITS, type LabelBlock, readLabelBlock } from './label-block.ts'

/** The open block receives new labels and is never packed. */
function getOpenBlockNumber(database: Database): number {
  return (database.get<{ seq: number | null }>('SELECT max(seq) AS seq FROM labels')?.seq ?? 0) >> BLOCK_BITS
}

function readBlockStamps(database: Database): Map<number, number> {
  const rows = database.all<{ block: number; stamp: number }>('SELECT block, stamp FROM label_blocks')
  return new Map(rows.map(({ block, stamp }) => [block, stamp]))
}

export function listUnpackedBlocks(database: Database): number[] {
  const stamps = readBlockStamps(database)
  return Array.from({ length: getOpenBlockNumber(database) }, (_, block) => block).filter((block) => !stamps.has(block))
}

/** In-memory cache of all label blocks, revalidated when `database.dataVersion` changes. */
export class LabelBlockCache {
  readonly database: Database
  readonly #entries = new Map<number, { stamp: number; block: LabelBlock }>()
  #snapshot: { version: number; blocks: LabelBlock[] } | null = null

  constructor(database: Database) {
    this.database = database
  }

  /** Oldest first. */
  getBlocks(): LabelBlock[] {
    const version = this.database.dataVersion
    if (this.#snapshot?.version === version) return this.#snapshot.blocks
    const stamps = readBlockStamps(this.database)
    const openBlockNumber = getOpenBlockNumber(this.database)
    const blocks = Array.from({ length: openBlockNumber }, (_, blockNumber) =>
      this.#loadBlock(blockNumber, stamps.get(blockNumber)),
    )
    blocks.push(readLabelBlock(this.database, openBlockNumber))
    this.#snapshot = { version, blocks }
    return blocks
  }

  #loadBlock(blockNumber: number, stamp: number | undefined): LabelBlock {
    let entry = this.#entries.get(blockNumber)
    if (entry && entry.stamp === stamp) return entry.block
    const data = this.database.get<{ data: Buffer | null }>(
      'SELECT data FROM label_blocks WHERE stamp = ?',
      stamp,
    )?.data
    entry = data && stamp ? { stamp, block: deserialize(data) as LabelBlock } : this.#packBlock(blockNumber)
    this.#entries.set(blockNumber, entry)
    return entry.block
  }

  /**
   * Reads the block without the write lock. A concurrent label change deletes the reserved row, so stale data is never
   * stored.
   */
  #packBlock(blockNumber: number): { stamp: number; block: LabelBlock } {
    const reserveSql = 'INSERT OR REPLACE INTO label_blocks (block) VALUES (?) RETURNING stamp'
    const [{ stamp }] = this.database.all(reserveSql, blockNumber) as [{ stamp: number }]
    const block = readLabelBlock(this.database, blockNumber)
    this.database.run('UPDATE label_blocks SET data = ? WHERE stamp = ?', serialize(block), stamp)
    return { stamp, block }
  }
}
