import { type ReactNode, useState } from 'react'
import type { ModelId } from '../../shared/endpoints/models.ts'
import type { AnalyticsSummary, Saving } from '../../shared/labels/analytics.ts'
import { PriceDialog } from '../models/PriceDialog.tsx'
import { Button, formatCount, Menu, MenuItem } from '../ui/index.ts'
import { AnalyticsPanel, Metric } from './AnalyticsPanel.tsx'
import { formatCompactNumber, formatCost, formatLongDuration, formatRate } from './format.ts'

export function SavingsPanel({
  summary: { savings, pricing, facts, decisions },
}: {
  summary: AnalyticsSummary
}): ReactNode {
  const [priceDialogModelId, setPriceDialogModelId] = useState<ModelId | null>(null)
  const baseline = pricing.primaryModels.capable
  const noBaselineText = 'The capable tier has no model'
  return (
    <AnalyticsPanel
      title="Saved against all-capable"
      note={
        baseline
          ? `An estimate: the efficient tier’s calls, with the same tokens, on ${baseline}. Net of judges.`
          : 'Give the capable tier a model to compare with.'
      }
      aside={
        savings.unpriced.length > 0 && (
          <Menu align="end" trigger={<Button size="sm">Set prices</Button>}>
            {savings.unpriced.map((id) => (
              <MenuItem key={id} onSelect={() => setPriceDialogModelId(id)}>
                {id}
              </MenuItem>
            ))}
          </Menu>
        )
      }
    >
      <div className="grid @2xl:grid-cols-4 grid-cols-2 gap-4">
        <Metric
          name="Served by efficient"
          value={formatRate(facts.efficient, facts.efficient + facts.capable)}
          note={formatCount(decisions, 'decision')}
        />
        <SavingMetric name="Capable tokens" saving={savings.tokens} formatAmount={formatCompactNumber} />
        <SavingMetric
          name="Time"
          saving={savings.ms}
          formatAmount={formatLongDuration}
          unavailableText={baseline ? `${baseline} has not been timed yet` : noBaselineText}
        />
        <SavingMetric
          name="Cost"
          saving={savings.cost}
          formatAmount={formatCost}
          unavailableText={baseline ? `No price for ${savings.unpriced.join(', ')}` : noBaselineText}
        />
      </div>
      {priceDialogModelId && <PriceDialog id={priceDialogModelId} onClose={() => setPriceDialogModelId(null)} />}
    </AnalyticsPanel>
  )
}

interface SavingMetricProps {
  name: string
  saving: Saving | null
  formatAmount: (amount: number) => string
  unavailableText?: string
}

function SavingMetric({ name, saving, formatAmount, unavailableText }: SavingMetricProps): ReactNode {
  if (!saving) return <Metric name={`${name} saved`} value="–" note={unavailableText} />
  const { saved, baseline, judges } = saving
  const percentageText = baseline > 0 && `${formatRate(Math.abs(saved), baseline)} of ${formatAmount(baseline)}`
  return (
    <Metric
      name={`${name} ${saved < 0 ? 'added' : 'saved'}`}
      value={formatAmount(Math.abs(saved))}
      note={[percentageText, judges > 0 && `judges took ${formatAmount(judges)}`].filter(Boolean).join(' · ')}
    />
  )
}
