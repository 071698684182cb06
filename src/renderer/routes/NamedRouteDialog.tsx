import { type ReactNode, useState } from 'react'
import { BUILT_IN_ROUTES, type Route } from '../../shared/routing/routes.ts'
import { generateUniqueName } from '../settings/unique-name.ts'
import { applySettingsEdits, useSettings } from '../state/settings.ts'
import { Field, Input, validateNewName } from '../ui/index.ts'
import { SaveDialog } from '../ui/SaveDialog.tsx'
import { RouteOptionsForm } from './RouteOptionsForm.tsx'
import { RoutePicker } from './RoutePicker.tsx'
import {
  buildAddRouteEdit,
  buildRenameRouteEdits,
  buildUpdateRouteEdits,
  getRolesUsingRoute,
  isBuiltInRoute,
} from './route-edits.ts'
import { type RouteDraft, toRouteDraft, validateRouteDraft } from './route-fields.ts'

/** Edits or renames the route `name` for all roles that use it, or adds a route if `name` is `null`. */
export function NamedRouteDialog({
  name: originalName,
  onClose,
}: {
  name: string | null
  onClose: () => void
}): ReactNode {
  // Snapshot the settings on mount, because a rename removes `originalName` from `settings.routes`.
  const [settings] = useState(useSettings())
  const [routeType, setRouteType] = useState('auto')
  const [edits, setEdits] = useState<RouteDraft>({})
  const [nameInput, setNameInput] = useState(originalName)
  const route = (originalName === null ? BUILT_IN_ROUTES[routeType] : settings.routes[originalName]) as Route
  const draft = { ...toRouteDraft(route), ...edits }
  const validationErrors = validateRouteDraft(route.type, draft)
  const existingNames = Object.keys(settings.routes)
  const displayedName = nameInput ?? generateUniqueName(`my-${routeType}`, existingNames)
  const name = displayedName.trim()
  const nameError = name === originalName ? undefined : validateNewName(name, existingNames, 'route')
  const roleNames = originalName === null ? [] : getRolesUsingRoute(settings, originalName)

  const saveRoute = (): Promise<void> => {
    if (originalName === null) return applySettingsEdits([buildAddRouteEdit(name, route.type, draft)])
    return applySettingsEdits(
      name === originalName
        ? buildUpdateRouteEdits(originalName, route, draft)
        : buildRenameRouteEdits(settings, originalName, name, route.type, draft),
    )
  }
  const handleTypeChange = (nextType: string): void => {
    setRouteType(nextType)
    setEdits({})
  }

  return (
    <SaveDialog
      title={originalName === null ? 'Add a route' : `Edit ${originalName}`}
      description={roleNames.length > 0 ? `Changes apply to ${roleNames.join(', ')}.` : 'No role uses it yet.'}
      wide
      onSave={() => validationErrors.size === 0 && !nameError && saveRoute()}
      onClose={onClose}
    >
      {(originalName === null || !isBuiltInRoute(originalName)) && (
        <Field label="Name" error={nameError}>
          <Input value={displayedName} onChange={(event) => setNameInput(event.target.value)} />
        </Field>
      )}
      {originalName === null && (
        <RoutePicker label="Kind" routes={BUILT_IN_ROUTES} value={routeType} onChange={handleTypeChange} />
      )}
      <RouteOptionsForm type={route.type} draft={draft} validationErrors={validationErrors} onChange={setEdits} />
    </SaveDialog>
  )
}
