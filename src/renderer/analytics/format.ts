import { formatDuration, formatNumber, formatPercent } from '../ui/index.ts'

const compactFormat = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 })
const costFormat = new Intl.NumberFormat('en', { minimumFractionDigits: 2, maximumFractionDigits: 2 })
const smallCostFormat = new Intl.NumberFormat('en', { maximumSignificantDigits: 2 })
const MINUTE_MS = 60_000
const HOUR_MS = 60 * MINUTE_MS

export function formatCompactNumber(value: number): string {
  return compactFormat.format(value)
}

/** Omits the currency symbol, because configured prices have no currency. */
export function formatCost(cost: number): string {
  return (cost !== 0 && cost < 0.1 ? smallCostFormat : costFormat).format(cost)
}

export function formatLongDuration(ms: number): string {
  if (ms >= HOUR_MS) return `${formatNumber(ms / HOUR_MS)} h`
  if (ms >= MINUTE_MS) return `${formatNumber(ms / MINUTE_MS)} min`
  return ms === 0 ? '0 s' : formatDuration(ms)
}

export function formatRate(count: number, total: number): string {
  if (total === 0) return '–'
  const ratio = count / total
  if (count > 0 && ratio < 0.001) return '<0.1%'
  return ratio < 0.1 ? `${formatNumber(ratio * 100)}%` : formatPercent(ratio)
}
