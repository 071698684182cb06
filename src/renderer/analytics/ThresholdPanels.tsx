import { type ReactNode, useMemo, useState } from 'react'
import { TIERS } from '../../shared/endpoints/models.ts'
import { type AnalyticsSummary, DIFFICULTY_BUCKET_COUNT } from '../../shared/labels/analytics.ts'
import { simulateThreshold } from '../../shared/labels/threshold-simulation.ts'
import { Button, formatCount } from '../ui/index.ts'
import { AnalyticsPanel, Metric } from './AnalyticsPanel.tsx'
import { buildDifficultyColumns, DIFFICULTY_STEPS_PER_COLUMN } from './chart-columns.ts'
import type { DrillDownHandler } from './drill-down.ts'
import { formatCost, formatRate } from './format.ts'
import { LazyTierChart } from './LazyTierChart.tsx'

/** Renders the difficulty histogram and simulates the same decisions with a different threshold. */
export function ThresholdPanels({
  summary,
  onDrillDown,
}: {
  summary: AnalyticsSummary
  onDrillDown: DrillDownHandler
}): ReactNode {
  const [simulatedThreshold, setSimulatedThreshold] = useState<number | null>(null)
  const columns = useMemo(() => buildDifficultyColumns(summary), [summary])
  const { facts, savings } = summary
  const threshold = summary.threshold === null ? null : (simulatedThreshold ?? summary.threshold)
  const simulation = threshold === null || simulatedThreshold === null ? null : simulateThreshold(summary, threshold)
  const servedCount = facts.efficient + facts.capable
  const actualCost = savings.cost && savings.cost.baseline - savings.cost.saved
  const cost = simulation ? simulation.cost : actualCost
  const tierChangeTexts = TIERS.filter((tier) => simulation?.moved[tier]).map(
    (tier) => `${formatCount(simulation?.moved[tier] ?? 0, 'call')} would move to ${tier}.`,
  )
  return (
    <div className="grid @2xl:grid-cols-3 gap-3">
      <AnalyticsPanel
        title="Difficulty against the threshold"
        note="Calls by their message’s score, and the tier that served"
        className="@2xl:col-span-2"
      >
        <LazyTierChart
          name="Calls by difficulty"
          columns={columns}
          maxTickCount={10}
          emptyText="No difficulty was scored"
          onDrillDown={onDrillDown}
          {...(threshold !== null && {
            referenceLine: {
              columnIndex: Math.round((threshold * DIFFICULTY_BUCKET_COUNT) / DIFFICULTY_STEPS_PER_COLUMN) - 1,
              text: threshold.toFixed(2),
            },
          })}
        />
      </AnalyticsPanel>
      <AnalyticsPanel
        title="What if"
        note="Changes no setting"
        aside={
          simulation && (
            <Button size="sm" variant="ghost" onClick={() => setSimulatedThreshold(null)}>
              Reset
            </Button>
          )
        }
      >
        {threshold === null ? (
          <p className="m-auto text-center text-faint text-xs">
            Only the auto route has a threshold, and it made none of these decisions.
          </p>
        ) : (
          <>
            <label className="flex items-center gap-2 text-soft text-xs">
              Threshold
              <input
                type="range"
                min={0}
                max={1}
                step={1 / DIFFICULTY_BUCKET_COUNT}
                value={threshold}
                onChange={(event) => setSimulatedThreshold(event.target.valueAsNumber)}
                className="min-w-0 flex-1 accent-accent"
              />
              <span aria-hidden className="text-ink tabular-nums">
                {threshold.toFixed(2)}
              </span>
            </label>
            <div className="grid grid-cols-2 gap-3">
              <Metric
                name="Efficient share"
                value={formatRate(simulation?.served.efficient ?? facts.efficient, servedCount)}
                note={simulation ? `was ${formatRate(facts.efficient, servedCount)}` : 'as it was'}
              />
              <Metric
                name="Cost"
                value={cost === null ? '–' : formatCost(cost)}
                note={
                  cost === null || actualCost === null
                    ? 'Needs prices'
                    : simulation
                      ? `was ${formatCost(actualCost)}`
                      : 'as it was'
                }
              />
            </div>
            <p role="status" className="mt-auto text-faint text-xs">
              {simulation
                ? `${tierChangeTexts.join(' ') || 'No call would move.'} How the other tier would have answered is not known.`
                : `The threshold placed ${formatCount(facts.movable, 'call')}. Move it to replay them.`}
            </p>
          </>
        )}
      </AnalyticsPanel>
    </div>
  )
}
