import type { AnalyticsSummary, TimeUnit } from '../../../shared/labels/analytics.ts'

const DAY_MS = 86_400_000

const ADVANCE_BY_UNIT: Record<TimeUnit, (date: Date) => number> = {
  hour: (date) => date.setTime(date.getTime() + DAY_MS / 24),
  day: (date) => date.setDate(date.getDate() + 1),
  week: (date) => date.setDate(date.getDate() + 7),
  month: (date) => date.setMonth(date.getMonth() + 1),
}

/** Returns zeroed local-time periods that cover `firstTimestamp` through `lastTimestamp`. Weeks start on Monday. */
export function createPeriods(
  firstTimestamp: number,
  lastTimestamp: number,
): Pick<AnalyticsSummary, 'unit' | 'periods'> {
  const dayCount = (lastTimestamp - firstTimestamp) / DAY_MS
  const unit = dayCount <= 2 ? 'hour' : dayCount <= 92 ? 'day' : dayCount <= 550 ? 'week' : 'month'
  const date = new Date(firstTimestamp)
  if (unit === 'hour')
    date.setTime(firstTimestamp - (date.getMinutes() * 60 + date.getSeconds()) * 1000 - date.getMilliseconds())
  else date.setHours(0, 0, 0, 0)
  if (unit === 'week') date.setDate(date.getDate() - ((date.getDay() + 6) % 7))
  if (unit === 'month') date.setDate(1)
  const periods: AnalyticsSummary['periods'] = []
  while (date.getTime() <= lastTimestamp) {
    periods.push({ from: date.getTime(), to: ADVANCE_BY_UNIT[unit](date), decisions: 0, efficient: 0, capable: 0 })
  }
  return { unit, periods }
}
