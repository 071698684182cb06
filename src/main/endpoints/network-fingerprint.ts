import { execFile } from 'node:child_process'
import { hash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { networkInterfaces } from 'node:os'
import { promisify } from 'node:util'

const FINGERPRINT_TTL_MS = 5000
const COMMAND_TIMEOUT_MS = 2000

async function runCommand(command: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(command, args, { timeout: COMMAND_TIMEOUT_MS, windowsHide: true })).stdout
}

/** Platform-specific readers for the default router's IP address and the ARP table that contains its MAC address. */
interface NetworkTableReader {
  readRouterAddress(): Promise<string | undefined>
  readArpTable(routerAddress: string): Promise<string>
}

const TABLE_READERS: Partial<Record<NodeJS.Platform, NetworkTableReader>> = {
  linux: {
    async readRouterAddress(): Promise<string | undefined> {
      const hex = (await readFile('/proc/net/route', 'utf8')).match(/^\S+\s+0{8}\s+(?!0{8})(\w{8})/m)?.[1]
      return hex && Buffer.from(hex, 'hex').reverse().join('.')
    },
    readArpTable: () => readFile('/proc/net/arp', 'utf8'),
  },
  darwin: {
    readRouterAddress: async () =>
      (await runCommand('/usr/sbin/netstat', '-rn', '-f', 'inet')).match(/^default\s+([\d.]+)\s/m)?.[1],
    readArpTable: (routerAddress) => runCommand('/usr/sbin/arp', '-n', routerAddress),
  },
  win32: {
    readRouterAddress: async () =>
      (await runCommand('route', 'print', '-4')).match(/^\s*0\.0\.0\.0\s+0\.0\.0\.0\s+([\d.]+)\s/m)?.[1],
    readArpTable: (routerAddress) => runCommand('arp', '-a', routerAddress),
  },
}

/** Hashes the router's IP and MAC addresses, because many networks share an IP range such as 192.168.1.x. */
export function computeNetworkFingerprint(routerAddress: string, arpTable: string): string | null {
  const row = arpTable
    .split('\n')
    .find((line) => line.split(/[\s()]+/).includes(routerAddress) && !line.includes('---'))
  const macAddress = row?.match(/(?:[\da-f]{1,2}[:-]){5}[\da-f]{1,2}/i)?.[0]
  // An all-zero MAC address is an unresolved entry, and 02:00:00:00:00:00 is one that the OS masks.
  if (!macAddress || /^0?[02](?:[:-]0+){5}$/.test(macAddress)) return null
  return `net-${hash('sha256', `${routerAddress} ${macAddress}`).slice(0, 16)}`
}

async function readFingerprint(): Promise<string | null> {
  const tableReader = TABLE_READERS[process.platform]
  const routerAddress = await tableReader?.readRouterAddress()
  return tableReader && routerAddress
    ? computeNetworkFingerprint(routerAddress, await tableReader.readArpTable(routerAddress))
    : null
}

/** Resolves to the current network's fingerprint, or null if it cannot be determined. */
export type NetworkFingerprintReader = () => Promise<string | null>

export function createFingerprintReader(): NetworkFingerprintReader {
  let cached: { interfaces: string; timestamp: number; fingerprint: Promise<string | null> } | undefined
  return async () => {
    const interfaces = JSON.stringify(networkInterfaces())
    if (cached?.interfaces !== interfaces || Date.now() - cached.timestamp > FINGERPRINT_TTL_MS) {
      cached = { interfaces, timestamp: Date.now(), fingerprint: readFingerprint().catch(() => null) }
    }
    return cached.fingerprint
  }
}
