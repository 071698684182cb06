import type { ReactNode } from 'react'
import { getRouteStrategy, type Route } from '../../shared/routing/routes.ts'
import { Field, Select } from '../ui/index.ts'
import { isCustomRoute } from './route-edits.ts'
import { describeRouteOptions } from './route-fields.ts'

interface RoutePickerProps {
  label?: string
  routes: Record<string, Route>
  value: string
  onChange: (name: string) => void
}

export function RoutePicker({ label = 'Route', routes, value, onChange }: RoutePickerProps): ReactNode {
  const selectedRoute = routes[value]
  const strategy = selectedRoute && getRouteStrategy(selectedRoute.type)
  const options = Object.entries(routes).map(([name, route]) => ({
    value: name,
    label: name,
    hint: isCustomRoute(name, route) ? describeRouteOptions(route) : getRouteStrategy(route.type).summary,
  }))
  return (
    <Field label={label} hint={strategy && `${strategy.summary}. ${strategy.usageHint}`}>
      <Select value={value} options={options} onChange={onChange} />
    </Field>
  )
}
