import { type ReactNode, useRef } from 'react'
import { Bar, BarChart, type BarShapeProps, CartesianGrid, ReferenceLine, Tooltip, XAxis, YAxis } from 'recharts'
import { TIERS, type Tier } from '../../shared/endpoints/models.ts'
import { formatNumber, TierLabel } from '../ui/index.ts'
import type { DrillDown, DrillDownHandler } from './drill-down.ts'
import { formatCompactNumber } from './format.ts'

export interface ChartColumn extends Record<Tier, number> {
  tick: string
  drillDown: DrillDown
}

export interface TierChartProps {
  name: string
  columns: ChartColumn[]
  /** Maximum number of labels on the x-axis. */
  maxTickCount?: number
  /** Vertical line at the right edge of the column at `columnIndex`. */
  referenceLine?: { columnIndex: number; text: string }
  onDrillDown: DrillDownHandler
}

const AXIS_PROPS = { tickLine: false, axisLine: false, tick: { fill: 'var(--color-faint)', fontSize: 11 } }

/** Stacked bar chart. Arrow keys select a column; Enter or a click calls `onDrillDown` for it. */
export function TierChart({ name, columns, maxTickCount = 7, referenceLine, onDrillDown }: TierChartProps): ReactNode {
  const activeColumnRef = useRef<ChartColumn>(undefined)
  const openActiveColumn = (): void => activeColumnRef.current && onDrillDown(activeColumnRef.current.drillDown)
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the nested chart is the focusable element
    <div
      className="h-full [&_g]:outline-none [&_rect]:outline-none"
      onKeyDown={({ key }) => key === 'Enter' && openActiveColumn()}
      onClick={openActiveColumn}
    >
      <BarChart
        responsive
        aria-label={name}
        data={columns}
        barCategoryGap="12%"
        margin={{ top: 16, right: 12 }}
        style={{ width: '100%', height: '100%', cursor: 'pointer' }}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis
          {...AXIS_PROPS}
          height={22}
          interval={Math.ceil(columns.length / maxTickCount) - 1}
          tickFormatter={(index) => columns[index]?.tick ?? ''}
        />
        <YAxis {...AXIS_PROPS} width={42} allowDecimals={false} tickCount={4} tickFormatter={formatCompactNumber} />
        <Tooltip
          isAnimationActive={false}
          cursor={{ fill: 'var(--color-wash)' }}
          content={({ active, payload }) => {
            activeColumnRef.current = active ? payload[0]?.payload : undefined
            return activeColumnRef.current && <ColumnTooltip column={activeColumnRef.current} />
          }}
        />
        {TIERS.map((tier) => (
          <Bar
            key={tier}
            dataKey={tier}
            stackId="tiers"
            fill={`var(--color-${tier})`}
            maxBarSize={48}
            isAnimationActive={false}
            shape={BarRectangle}
          />
        ))}
        {referenceLine && (
          <ReferenceLine
            x={Math.max(0, referenceLine.columnIndex)}
            position={referenceLine.columnIndex < 0 ? 'start' : 'end'}
            stroke="var(--color-ink)"
            strokeDasharray="3 3"
            label={{ value: referenceLine.text, position: 'top', fill: 'var(--color-soft)', fontSize: 11 }}
          />
        )}
      </BarChart>
    </div>
  )
}

/** A plain `<rect>` renders much faster than the default Recharts bar shape. */
function BarRectangle({ x, y, width, height, fill }: BarShapeProps): ReactNode {
  return <rect {...{ x, y, width, height, fill }} />
}

function ColumnTooltip({ column }: { column: ChartColumn }): ReactNode {
  return (
    <div role="status" className="rounded-md border bg-raised px-2.5 py-2 text-xs shadow-float">
      <p className="mb-1 font-medium">{column.drillDown.title}</p>
      {TIERS.map((tier) => (
        <p key={tier} className="flex justify-between gap-4 tabular-nums">
          <TierLabel tier={tier} />
          {formatNumber(column[tier])}
        </p>
      ))}
    </div>
  )
}
