export {
  formatBytes,
  formatCount,
  formatDuration,
  formatMemory,
  formatNumber,
  formatPercent,
} from '../../shared/util/format.ts'

const DATE_TIME_FORMAT = { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit' } as const

export function formatTime(time: number | string): string {
  return new Date(time).toLocaleString(undefined, DATE_TIME_FORMAT)
}

/** Converts a snake_case `code` to sentence case: `missing_model` becomes "Missing model". */
export function formatCode(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' ')
}
