import { type ReactNode, useState } from 'react'
import type { Role } from '../../shared/routing/roles.ts'
import type { Route } from '../../shared/routing/routes.ts'
import { generateUniqueName } from '../settings/unique-name.ts'
import { callMain } from '../state/ipc.ts'
import { applySettingsEdits, useSettings } from '../state/settings.ts'
import { Field, Input, validateNewName } from '../ui/index.ts'
import { SaveDialog } from '../ui/SaveDialog.tsx'
import { RouteOptionsForm } from './RouteOptionsForm.tsx'
import { RoutePicker } from './RoutePicker.tsx'
import { buildAddRouteEdit, buildUpdateRouteEdits, getRolesUsingRoute, isBuiltInRoute } from './route-edits.ts'
import { type RouteDraft, toRouteDraft, validateRouteDraft } from './route-fields.ts'

/**
 * Selects and edits the route of `role`. Edits to a built-in or shared route are saved as a copy, so that other roles
 * are unaffected.
 */
export function RoleRouteDialog({ role, onClose }: { role: Role; onClose: () => void }): ReactNode {
  // Snapshot the settings on mount; otherwise the new route name would fail validation as a duplicate once saved.
  const [settings] = useState(useSettings())
  const [selectedName, setSelectedName] = useState(role.route)
  const [edits, setEdits] = useState<RouteDraft>({})
  const [nameInput, setNameInput] = useState<string | null>(null)
  const currentSettings = useSettings()
  const route = settings.routes[selectedName] as Route
  const draft = { ...toRouteDraft(route), ...edits }
  const validationErrors = validateRouteDraft(route.type, draft)
  const routeEdits = buildUpdateRouteEdits(selectedName, route, draft)
  const otherRoleNames = getRolesUsingRoute(currentSettings, selectedName).filter((roleName) => roleName !== role.name)
  const requiresCopy = routeEdits.length > 0 && (isBuiltInRoute(selectedName) || otherRoleNames.length > 0)
  const existingNames = Object.keys(settings.routes)
  const name = nameInput ?? generateUniqueName(`${role.name}-${route.type}`, existingNames)
  const nameError = requiresCopy ? validateNewName(name.trim(), existingNames, 'route') : undefined

  const saveRoute = async (): Promise<void> => {
    if (routeEdits.length > 0)
      await applySettingsEdits(requiresCopy ? [buildAddRouteEdit(name.trim(), route.type, draft)] : routeEdits)
    const targetName = requiresCopy ? name.trim() : selectedName
    if (targetName !== role.route) await callMain('roles.save', { name: role.name, role: { route: targetName } })
  }
  const handleRouteChange = (nextName: string): void => {
    setSelectedName(nextName)
    setEdits({})
  }

  return (
    <SaveDialog
      title={`Route for ${role.name}`}
      description="How each model call of this role gets its tier."
      wide
      onSave={() => validationErrors.size === 0 && !nameError && saveRoute()}
      onClose={onClose}
    >
      <RoutePicker routes={settings.routes} value={selectedName} onChange={handleRouteChange} />
      <RouteOptionsForm type={route.type} draft={draft} validationErrors={validationErrors} onChange={setEdits} />
      {requiresCopy && (
        <Field
          className="sticky -bottom-5 -mx-5 -mb-5 border-t bg-raised px-5 py-3"
          label="Save as"
          error={nameError}
          hint={`This role gets a route of its own. The ${selectedName} route stays as it is${otherRoleNames.length > 0 ? ` for ${otherRoleNames.join(', ')}` : ''}.`}
        >
          <Input value={name} onChange={(event) => setNameInput(event.target.value)} />
        </Field>
      )}
    </SaveDialog>
  )
}
