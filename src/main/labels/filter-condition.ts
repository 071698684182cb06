import type { LabelFilter } from '../../shared/labels/label-filter.ts'

const FILTER_CONDITIONS: Record<keyof LabelFilter, string> = {
  from: 'at >= @from',
  to: 'at < @to',
  role: 'role = @role',
  route: 'route = @route',
  model: "endpoint || '/' || model = @model",
  origin: 'origin = @origin',
}

/** Returns a WHERE condition on `labels`. Bind `filter` as its named parameters. */
export function buildFilterCondition(filter: LabelFilter): string {
  const conditions = Object.entries(FILTER_CONDITIONS).filter(([key]) => filter[key as keyof LabelFilter] !== undefined)
  return conditions.map(([, condition]) => condition).join(' AND ') || 'TRUE'
}
