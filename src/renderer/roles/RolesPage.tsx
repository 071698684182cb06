import clsx from 'clsx'
import { Pencil, Plus, SlidersHorizontal } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Role } from '../../shared/routing/roles.ts'
import { JudgePicker } from '../routes/JudgePicker.tsx'
import { NamedRoutes } from '../routes/NamedRoutes.tsx'
import { RoleRouteDialog } from '../routes/RoleRouteDialog.tsx'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { editSettings, useSettings } from '../state/settings.ts'
import {
  Button,
  Card,
  FieldRow,
  formatCount,
  IconButton,
  Page,
  Section,
  SegmentedControl,
  Switch,
} from '../ui/index.ts'
import { RoleDialog } from './RoleDialog.tsx'

export function RolesPage(): ReactNode {
  const { roles, multi_role_router: router } = useSettings()
  const [editedRole, setEditedRole] = useState<Role | 'new' | null>(null)
  const [routeDialogRole, setRouteDialogRole] = useState<Role | null>(null)
  const updateRouterSetting = (key: keyof typeof router, value: unknown): Promise<boolean> =>
    editSettings({ path: ['multi_role_router', key], value })
  return (
    <Page title="Roles">
      <Section
        title="Your roles"
        description="A message goes to the role whose description fits it best. Changes apply from the next message."
        actions={
          <Button size="sm" icon={Plus} onClick={() => setEditedRole('new')}>
            Add role
          </Button>
        }
      >
        <Card>
          {roles.map((role) => (
            <RoleRow
              key={role.name}
              role={role}
              onEdit={() => setEditedRole(role)}
              onEditRoute={() => setRouteDialogRole(role)}
            />
          ))}
        </Card>
      </Section>
      <NamedRoutes />
      <Section title="Choosing a role">
        <Card>
          <FieldRow
            label="Choose roles automatically"
            hint="When off, a conversation stays in its role until you switch it."
          >
            <Switch checked={router.auto} onChange={(auto) => updateRouterSetting('auto', auto)} />
          </FieldRow>
          {router.auto && (
            <FieldRow
              label="In doubt, ask"
              hint="The model that chooses when the classifier on this device is not sure."
            >
              <JudgePicker value={router.classifier} onChange={(model) => updateRouterSetting('classifier', model)} />
            </FieldRow>
          )}
          <FieldRow
            label="Hand-off"
            hint={
              router.handoff === 'recent'
                ? 'Every role sees the whole conversation, with its files and tool results.'
                : 'Each role sees only the messages that were sent to it, and its own replies.'
            }
          >
            <SegmentedControl
              label="Hand-off"
              value={router.handoff}
              options={[
                { value: 'recent', label: 'Everything' },
                { value: 'none', label: 'None' },
              ]}
              onChange={(handoff) => updateRouterSetting('handoff', handoff)}
            />
          </FieldRow>
        </Card>
      </Section>
      {editedRole && <RoleDialog role={editedRole === 'new' ? null : editedRole} onClose={() => setEditedRole(null)} />}
      {routeDialogRole && <RoleRouteDialog role={routeDialogRole} onClose={() => setRouteDialogRole(null)} />}
    </Page>
  )
}

function RoleRow({
  role,
  onEdit,
  onEditRoute,
}: {
  role: Role
  onEdit: () => void
  onEditRoute: () => void
}): ReactNode {
  const { name, description, examples, route, enabled } = role
  return (
    <div className="flex items-center gap-3 px-4 py-2.5">
      <div className="min-w-0 flex-1">
        <h3 className={clsx('truncate font-medium', !enabled && 'text-faint')} title={name}>
          {name}
        </h3>
        <p className="truncate text-faint text-xs" title={description}>
          {description}
        </p>
      </div>
      {examples.length > 0 && (
        <span className="text-faint text-xs max-lg:hidden">{formatCount(examples.length, 'example')}</span>
      )}
      <Button size="sm" icon={SlidersHorizontal} aria-label={`Route for ${name}: ${route} route`} onClick={onEditRoute}>
        <span className="max-w-44 truncate">{route}</span> <span className="-ml-0.5 font-normal text-faint">route</span>
      </Button>
      <IconButton icon={Pencil} label={`Edit ${name}`} onClick={onEdit} />
      <Switch
        label={`Use ${name}`}
        checked={enabled}
        onChange={(checked) => withErrorToast(callMain('roles.save', { name, role: { enabled: checked } }))}
      />
    </div>
  )
}
