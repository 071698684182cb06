import type { Slice } from '../../shared/labels/analytics.ts'
import type { LabelFilter } from '../../shared/labels/label-filter.ts'

/** Selects the decisions that one chart element represents. */
export interface DrillDown {
  title: string
  slice?: Slice
  /** Merged into the page's filter, overriding fields with the same key. */
  filter?: LabelFilter
}

export type DrillDownHandler = (drillDown: DrillDown) => void
