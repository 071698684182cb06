import { Slider } from 'radix-ui'
import { type ReactNode, useEffect, useState } from 'react'
import { applyQualitySetting, BALANCED_QUALITY } from '../../shared/routing/quality.ts'
import { getRouteStrategy } from '../../shared/routing/routes.ts'
import { editSettings, useSettings } from '../state/settings.ts'
import { Button, Card, formatPercent, Section } from '../ui/index.ts'

function formatQuality(quality: number): string {
  if (quality === BALANCED_QUALITY) return 'Balanced'
  return `${formatPercent(Math.abs(quality - BALANCED_QUALITY) / BALANCED_QUALITY)} towards ${quality < BALANCED_QUALITY ? 'cost' : 'quality'}`
}

export function QualitySlider(): ReactNode {
  const { routing, routes, roles } = useSettings()
  const [quality, setQuality] = useState(routing.quality)
  useEffect(() => setQuality(routing.quality), [routing.quality])
  const saveQuality = async (value: number): Promise<void> => {
    if (!(await editSettings({ path: ['routing', 'quality'], value }))) setQuality(routing.quality)
  }
  const routeThresholds = Object.entries(routes)
    .filter(([name]) => roles.some((role) => role.enabled && role.route === name))
    .map(([name, route]) => ({
      name,
      text:
        getRouteStrategy(route.type).describeThreshold?.(applyQualitySetting(route, quality)) ??
        'has no threshold to move',
    }))
  return (
    <Section
      title="Cost and quality"
      description="Moves the threshold of every route that has one."
      actions={
        quality !== BALANCED_QUALITY && (
          <Button size="sm" variant="ghost" onClick={() => saveQuality(BALANCED_QUALITY)}>
            Back to balanced
          </Button>
        )
      }
    >
      <Card>
        <div className="flex flex-col gap-2 px-4 py-3">
          <div className="grid grid-cols-3 font-medium">
            <span className="text-efficient">Lower cost</span>
            <span className="text-center tabular-nums">{formatQuality(quality)}</span>
            <span className="text-right text-capable">Higher quality</span>
          </div>
          <Slider.Root
            className="relative flex h-5 touch-none items-center"
            min={0}
            max={1}
            step={0.05}
            value={[quality]}
            onValueChange={([value = BALANCED_QUALITY]) => setQuality(value)}
            onValueCommit={([value = BALANCED_QUALITY]) => saveQuality(value)}
          >
            <Slider.Track className="h-1.5 flex-1 rounded-full bg-linear-to-r from-efficient to-capable opacity-70" />
            <Slider.Thumb
              aria-label="Cost and quality"
              aria-valuetext={formatQuality(quality)}
              className="block size-4 rounded-full border border-edge bg-white shadow-card"
            />
          </Slider.Root>
        </div>
        <ul className="px-4 py-2 text-faint text-xs tabular-nums">
          {routeThresholds.map(({ name, text }) => (
            <li key={name}>
              <span className="font-medium text-soft">{name}</span> · {text}
            </li>
          ))}
        </ul>
      </Card>
    </Section>
  )
}
