import type { SetupProgress } from '../endpoints/model-setup.ts'

const LOCALE = 'en'

const numberFormats: Intl.NumberFormat[] = []

/** Formatters are created lazily, because the first `Intl.NumberFormat` adds about 10 ms to startup. */
function formatRounded(value: number, maximumFractionDigits = 0): string {
  numberFormats[maximumFractionDigits] ??= new Intl.NumberFormat(LOCALE, { maximumFractionDigits })
  return numberFormats[maximumFractionDigits].format(value)
}

export function formatNumber(value: number): string {
  return formatRounded(value, value < 10 ? 1 : 0)
}

export function formatCount(count: number, noun: string): string {
  return `${formatRounded(count)} ${noun}${count === 1 ? '' : 's'}`
}

export function formatPercent(ratio: number): string {
  return `${formatRounded(ratio * 100)}%`
}

/** Uses decimal units (powers of 1,000), as model registries do. */
export function formatBytes(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB']
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3))
  return `${formatNumber(bytes / 1000 ** power)} ${units[power]}`
}

/** Uses binary units (powers of 1,024), as RAM specifications do. */
export function formatMemory(bytes: number): string {
  return `${formatNumber(bytes / 2 ** 30)} GB`
}

export function formatDuration(ms: number): string {
  if (ms < 0.1) return '<0.1 ms'
  if (ms < 999.5) return `${formatNumber(ms)} ms`
  const seconds = Math.round(ms / 1000)
  return seconds < 60 ? `${formatNumber(ms / 1000)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`
}

export function formatProgress({ step, bytes, speed }: SetupProgress): string {
  const amount = bytes && `${formatBytes(bytes.completed)} of ${formatBytes(bytes.total)}`
  const rate = speed && `${formatBytes(speed.bytesPerSecond)}/s · ${formatDuration(speed.secondsLeft * 1000)} left`
  return [step, amount, rate].filter(Boolean).join(' · ')
}
