import { Pencil, Plus, Trash } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Route } from '../../shared/routing/routes.ts'
import { editSettings, useSettings } from '../state/settings.ts'
import { showToast } from '../state/toasts.ts'
import { Button, Card, IconButton, Section } from '../ui/index.ts'
import { NamedRouteDialog } from './NamedRouteDialog.tsx'
import { buildDeleteRouteEdits, getRolesUsingRoute, isCustomRoute } from './route-edits.ts'
import { describeRouteOptions } from './route-fields.ts'

function describeRouteUsage(roleNames: string[]): string {
  return roleNames.length > 0 ? `Used by ${roleNames.join(', ')}` : 'Not in use'
}

export function NamedRoutes(): ReactNode {
  const settings = useSettings()
  const [editing, setEditing] = useState<{ name: string | null } | null>(null)
  const customRoutes = Object.entries(settings.routes).filter(([name, route]) => isCustomRoute(name, route))

  const removeRoute = async (name: string, route: Route): Promise<void> => {
    const { edits, undo } = buildDeleteRouteEdits(settings, name, route)
    const reassignmentNote = edits.length > 1 ? `. Its roles now use ${route.type}.` : ''
    if (await editSettings(...edits))
      showToast(`Deleted ${name}${reassignmentNote}`, {
        action: { label: 'Undo', onClick: () => editSettings(...undo) },
      })
  }

  return (
    <Section
      title="Your routes"
      description="A route chooses the tier for each model call. Several roles can share one."
      actions={
        <Button size="sm" icon={Plus} onClick={() => setEditing({ name: null })}>
          Add route
        </Button>
      }
    >
      <Card>
        {customRoutes.length === 0 && (
          <p className="px-4 py-3 text-faint">None yet. Tune a role’s route above, and it is kept here under a name.</p>
        )}
        {customRoutes.map(([name, route]) => (
          <div key={name} data-testid="route" className="flex items-center gap-3 px-4 py-2.5">
            <div className="min-w-0 flex-1">
              <h3 className="truncate font-medium">{name}</h3>
              <p className="truncate text-faint text-xs">{describeRouteOptions(route)}</p>
            </div>
            <span className="max-w-[40%] truncate text-faint text-xs">
              {describeRouteUsage(getRolesUsingRoute(settings, name))}
            </span>
            <IconButton icon={Pencil} label={`Edit route ${name}`} onClick={() => setEditing({ name })} />
            <IconButton icon={Trash} label={`Delete route ${name}`} onClick={() => removeRoute(name, route)} />
          </div>
        ))}
      </Card>
      {editing && <NamedRouteDialog name={editing.name} onClose={() => setEditing(null)} />}
    </Section>
  )
}
