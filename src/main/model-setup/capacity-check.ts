import { existsSync } from 'node:fs'
import { statfs } from 'node:fs/promises'
import { totalmem } from 'node:os'
import { dirname, resolve } from 'node:path'
import { GB, getMemoryWarning } from '../../shared/endpoints/memory-estimate.ts'
import { formatBytes } from '../../shared/util/format.ts'

/** Disk space to leave free, so that other programs can still write files. */
const DISK_RESERVE_BYTES = GB

export interface CapacityRequirement {
  /** Bytes to be written to `directory`, which may not exist yet. */
  bytes: number
  directory: string
  /** Size of the weights to be loaded. Defaults to `bytes`. */
  memoryBytes?: number
}

async function getFreeDiskBytes(directory: string): Promise<number> {
  if (!existsSync(directory) && dirname(directory) !== directory) return getFreeDiskBytes(dirname(directory))
  const { bavail, bsize } = await statfs(directory)
  return bavail * bsize
}

/** Sets a job's status to `needs_confirmation` until the user confirms it. */
export class InsufficientCapacityError extends Error {}

/** Returns a warning if the model exceeds this host's free disk space or memory, otherwise null. */
export async function getCapacityWarning({
  bytes,
  directory,
  memoryBytes = bytes,
}: CapacityRequirement): Promise<string | null> {
  const freeBytes = await getFreeDiskBytes(resolve(directory))
  const exceedsDisk = bytes > 0 && bytes + DISK_RESERVE_BYTES > freeBytes
  const warnings = [
    exceedsDisk && `It needs ${formatBytes(bytes)} of disk, and ${formatBytes(freeBytes)} is free at ${directory}.`,
    getMemoryWarning({ size: memoryBytes }, totalmem()),
  ]
  return warnings.filter(Boolean).join(' ') || null
}

export async function assertCapacity(requirement: CapacityRequirement): Promise<void> {
  const warning = await getCapacityWarning(requirement)
  if (warning) throw new InsufficientCapacityError(`This model may not fit. ${warning}`)
}
