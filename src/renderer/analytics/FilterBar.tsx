import type { ReactNode } from 'react'
import type { AnalyticsSummary } from '../../shared/labels/analytics.ts'
import type { LabelFilter } from '../../shared/labels/label-filter.ts'
import { Button, Input, Select } from '../ui/index.ts'

const PERIODS = [
  { value: 'all', label: 'All time' },
  { value: '1', label: 'Today' },
  { value: '7', label: 'Last 7 days' },
  { value: '30', label: 'Last 30 days' },
  { value: '90', label: 'Last 90 days' },
  { value: 'dates', label: 'Between dates' },
] as const

const FILTER_LABELS = { role: 'Role', route: 'Route', model: 'Model', origin: 'Source' } as const

const CELL_CLASS = 'grid max-w-44 flex-[1_0_7.5rem] grid-cols-1'

export interface FilterSelection extends Omit<LabelFilter, 'from' | 'to'> {
  period: (typeof PERIODS)[number]['value']
  /** Inclusive bounds in `YYYY-MM-DD` format. */
  firstDate?: string
  lastDate?: string
}

export const DEFAULT_FILTER_SELECTION: FilterSelection = { period: 'all' }

function getStartOfDay(date: Date, dayOffset: number): number {
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + dayOffset).getTime()
}

export function toLabelFilter({ period, firstDate, lastDate, ...otherFilters }: FilterSelection): LabelFilter {
  if (period === 'all') return otherFilters
  if (period !== 'dates') return { ...otherFilters, from: getStartOfDay(new Date(), 1 - Number(period)) }
  return {
    ...otherFilters,
    ...(firstDate && { from: getStartOfDay(new Date(`${firstDate}T00:00`), 0) }),
    ...(lastDate && { to: getStartOfDay(new Date(`${lastDate}T00:00`), 1) }),
  }
}

interface FilterBarProps {
  selection: FilterSelection
  choices: AnalyticsSummary['choices']
  onChange: (selection: FilterSelection) => void
}

export function FilterBar({ selection, choices, onChange }: FilterBarProps): ReactNode {
  const values = { ...choices, origin: ['chat', 'gateway'] }
  return (
    <search aria-label="Filters" className="flex flex-wrap items-center gap-2">
      <div className={CELL_CLASS}>
        <Select
          label="Time"
          value={selection.period}
          options={PERIODS}
          onChange={(period) => onChange({ ...selection, period })}
        />
      </div>
      {selection.period === 'dates' &&
        (['firstDate', 'lastDate'] as const).map((bound) => (
          <div key={bound} className="grid">
            <Input
              type="date"
              aria-label={bound === 'firstDate' ? 'First day' : 'Last day'}
              max="9999-12-31"
              value={selection[bound] ?? ''}
              onChange={(event) => onChange({ ...selection, [bound]: event.target.value })}
            />
          </div>
        ))}
      {(Object.keys(FILTER_LABELS) as (keyof typeof FILTER_LABELS)[]).map((name) => (
        <div key={name} className={CELL_CLASS}>
          {/* The `=` prefix distinguishes a role named "all" from the `all` option. */}
          <Select
            label={FILTER_LABELS[name]}
            value={selection[name] ? `=${selection[name]}` : 'all'}
            options={[
              { value: 'all', label: `All ${FILTER_LABELS[name].toLowerCase()}s` },
              ...values[name].map((label) => ({ value: `=${label}`, label })),
            ]}
            onChange={(value) => {
              const { [name]: _old, ...otherFilters } = selection
              onChange(value === 'all' ? otherFilters : { ...otherFilters, [name]: value.slice(1) })
            }}
          />
        </div>
      ))}
      {Object.keys(toLabelFilter(selection)).length > 0 && (
        <Button variant="ghost" onClick={() => onChange(DEFAULT_FILTER_SELECTION)}>
          Clear
        </Button>
      )}
    </search>
  )
}
