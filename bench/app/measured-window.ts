import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { chromium, type Page } from '@playwright/test'
import { getElectronEnv, sandboxFlags } from '../../scripts/setup/locate.js'

/** Attaching the debugger earlier would inflate the measured startup time. */
const DEBUGGER_ATTACH_DELAY_MS = 2000
const TICKS_PER_SECOND = 100

export interface MeasuredWindow {
  page: Page
  /** Time from the spawn to the page's `usable` performance mark. */
  startupMs: number
  /** Returns the total proportional set size (PSS) of the process group. */
  getMemoryMb(): number
  /** Returns the cumulative user and system CPU time of the process group. */
  getCpuSeconds(): number
  close(): Promise<void>
}

function readProcFile(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8')
  } catch {
    return ''
  }
}

function sumOverProcessGroup(processGroupId: number, readMetric: (pid: string, stat: number[]) => number): number {
  let sum = 0
  for (const pid of readdirSync('/proc').filter(Number)) {
    const stat = readProcFile(pid, 'stat')
      .replace(/^.*\) /, '')
      .split(' ')
      .map(Number)
    if (stat[2] === processGroupId) sum += readMetric(pid, stat)
  }
  return sum
}

export async function openMeasuredWindow(
  [command = '', ...args]: string[],
  dataDirectory: string,
): Promise<MeasuredWindow> {
  const startTime = Date.now()
  const child = spawn(command, [...sandboxFlags, '--remote-debugging-port=0', ...args], {
    env: { ...getElectronEnv(), TURNOUT_HOME: dataDirectory },
    stdio: ['ignore', 'ignore', 'pipe'],
    detached: true,
  })
  const processGroupId = child.pid ?? Number.NaN
  const killProcessGroup = (): boolean => process.kill(-processGroupId, 'SIGKILL')
  process.once('exit', killProcessGroup)
  const exited = once(child, 'exit').then(() => process.off('exit', killProcessGroup))
  const debuggerUrl = new Promise<string>((resolve, reject) => {
    createInterface(child.stderr).on('line', (line) => line.includes('ws://') && resolve(line.replace(/^.*ws:/, 'ws:')))
    exited.then(() => reject(new Error(`"${command}" exited before it printed a debugger URL.`)), reject)
  })
  await Promise.all([debuggerUrl, sleep(DEBUGGER_ATTACH_DELAY_MS)])
  const browser = await chromium.connectOverCDP(await debuggerUrl)
  const [context] = browser.contexts()
  const page = context?.pages()[0] ?? (await context?.waitForEvent('page'))
  if (!page) throw new Error(`"${command}" has no browser context with a page.`)
  const usableTime = await page.waitForFunction(() => {
    const [usable] = performance.getEntriesByName('usable')
    return usable && performance.timeOrigin + usable.startTime
  })
  return {
    page,
    startupMs: Number(await usableTime.jsonValue()) - startTime,
    getMemoryMb: () =>
      sumOverProcessGroup(processGroupId, (pid) =>
        Number(/^Pss:\s+(\d+)/m.exec(readProcFile(pid, 'smaps_rollup'))?.[1] ?? 0),
      ) / 1024,
    getCpuSeconds: () =>
      sumOverProcessGroup(processGroupId, (_pid, stat) => (stat[11] ?? 0) + (stat[12] ?? 0)) / TICKS_PER_SECOND,
    async close() {
      child.kill()
      await exited
    },
  }
}
