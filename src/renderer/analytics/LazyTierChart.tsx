import { type ReactNode, useDeferredValue } from 'react'
import { create } from 'zustand'
import { withErrorToast } from '../state/ipc.ts'
import type { TierChartProps } from './TierChart.tsx'

/** Used instead of `React.lazy`, because React delays content by 300 ms after a Suspense fallback has been shown. */
const useChartModule = create<typeof import('./TierChart.tsx') | null>(() => null)

export function loadChartModule(): void {
  void withErrorToast(import('./TierChart.tsx').then((chartModule) => useChartModule.setState(chartModule, true)))
}

/**
 * Renders a fixed-height container immediately and the chart once its module has loaded, so that the chart library does
 * not block the page.
 */
export function LazyTierChart({ emptyText, ...props }: TierChartProps & { emptyText: string }): ReactNode {
  const TierChart = useChartModule((chartModule) => chartModule?.TierChart)
  const columns = useDeferredValue<TierChartProps['columns'] | null>(props.columns, null)
  const hasData = props.columns.some(({ efficient, capable }) => efficient + capable > 0)
  return (
    <div className="mt-auto h-44">
      {!hasData && <p className="grid h-full place-items-center text-faint text-xs">{emptyText}</p>}
      {hasData && columns && TierChart && <TierChart {...props} columns={columns} />}
    </div>
  )
}
