import { ChartNoAxesColumn, Download, ListFilter } from 'lucide-react'
import { type ReactNode, useEffect, useMemo, useState } from 'react'
import { create } from 'zustand'
import { callMain } from '../state/ipc.ts'
import { useSettings } from '../state/settings.ts'
import { Button, EmptyState, Page, Spinner } from '../ui/index.ts'
import { Breakdowns } from './Breakdowns.tsx'
import { DecisionsSection } from './DecisionsSection.tsx'
import { DeferredContent } from './DeferredContent.tsx'
import type { DrillDown } from './drill-down.ts'
import { ExportDialog } from './export/ExportDialog.tsx'
import { DEFAULT_FILTER_SELECTION, FilterBar, type FilterSelection, toLabelFilter } from './FilterBar.tsx'
import { loadChartModule } from './LazyTierChart.tsx'
import { RateMetrics } from './RateMetrics.tsx'
import { SavingsPanel } from './SavingsPanel.tsx'
import { ThresholdPanels } from './ThresholdPanels.tsx'
import { TrendPanels } from './TrendPanels.tsx'
import { useLabelQuery } from './use-label-query.ts'

/** Module-level store, so that the filter selection persists when the page unmounts. */
const useFilterSelection = create<FilterSelection>(() => DEFAULT_FILTER_SELECTION)

export function AnalyticsPage(): ReactNode {
  const selection = useFilterSelection()
  const filter = useMemo(() => toLabelFilter(selection), [selection])
  const settings = useSettings()
  // The main process computes the summary's costs from `settings`.
  const summary = useLabelQuery(['labels.getSummary', filter, settings], () => callMain('labels.getSummary', filter))
  const [drillDown, setDrillDown] = useState<DrillDown | null>(null)
  const [isExportOpen, setIsExportOpen] = useState(false)
  useEffect(loadChartModule, [])
  const handleFilterChange = (nextSelection: FilterSelection): void => {
    setDrillDown(null)
    useFilterSelection.setState(nextSelection, true)
  }
  return (
    <Page
      wide
      title="Analytics"
      actions={
        <Button size="sm" icon={Download} disabled={!summary?.decisions} onClick={() => setIsExportOpen(true)}>
          Export
        </Button>
      }
    >
      {!summary && (
        <p role="status" className="m-auto flex items-center gap-2 py-12 text-faint">
          <Spinner /> Reading the labels
        </p>
      )}
      {summary?.stored === 0 && (
        <EmptyState icon={ChartNoAxesColumn} title="No decisions yet">
          Send a message, and this page shows which tier served it, what that saved and what came of it.
        </EmptyState>
      )}
      {summary && summary.stored > 0 && (
        <div className="@container -mt-3 flex flex-col gap-3">
          <FilterBar selection={selection} choices={summary.choices} onChange={handleFilterChange} />
          {summary.decisions === 0 ? (
            <EmptyState icon={ListFilter} title="No decision matches">
              Widen the time, or clear a filter.
            </EmptyState>
          ) : (
            <>
              <SavingsPanel summary={summary} />
              <TrendPanels summary={summary} filter={filter} onDrillDown={setDrillDown} />
              <RateMetrics summary={summary} onDrillDown={setDrillDown} />
              <DeferredContent>
                <ThresholdPanels summary={summary} onDrillDown={setDrillDown} />
                <Breakdowns summary={summary} onDrillDown={setDrillDown} />
                <DecisionsSection
                  key={JSON.stringify([filter, drillDown])}
                  filter={filter}
                  drillDown={drillDown}
                  onClear={() => setDrillDown(null)}
                />
              </DeferredContent>
            </>
          )}
        </div>
      )}
      {isExportOpen && <ExportDialog filter={filter} onClose={() => setIsExportOpen(false)} />}
    </Page>
  )
}
