/** Builds the settings.yaml edits that add, update, rename and delete named routes. */
import { BUILT_IN_ROUTES, type Route } from '../../shared/routing/routes.ts'
import type { Settings, SettingsEdit } from '../../shared/settings/settings.ts'
import { getNonDefaultValues, type RouteDraft, toRouteDraft } from './route-fields.ts'

type RoleAndRouteSettings = Pick<Settings, 'roles' | 'routes'>

export function isBuiltInRoute(name: string): boolean {
  return Object.hasOwn(BUILT_IN_ROUTES, name)
}

/** Returns true if `route` is user-defined, including an override of a built-in `name`. */
export function isCustomRoute(name: string, route: Route): boolean {
  return (
    !isBuiltInRoute(name) ||
    route.type !== name ||
    Object.keys(getNonDefaultValues(route.type, toRouteDraft(route))).length > 0
  )
}

export function getRolesUsingRoute({ roles }: RoleAndRouteSettings, name: string): string[] {
  return roles.flatMap((role) => (role.route === name ? role.name : []))
}

function buildRoleRouteEdits(roles: string[], route: string): SettingsEdit[] {
  return roles.map((role) => ({ path: ['roles', role, 'route'], value: route }))
}

export function buildAddRouteEdit(name: string, type: Route['type'], draft: RouteDraft): SettingsEdit {
  return { path: ['routes', name], value: { type, ...getNonDefaultValues(type, draft) } }
}

/** Returns edits for the changed keys only, which preserves the YAML comments on the other keys. */
export function buildUpdateRouteEdits(name: string, route: Route, draft: RouteDraft): SettingsEdit[] {
  const [before, after] = [getNonDefaultValues(route.type, toRouteDraft(route)), getNonDefaultValues(route.type, draft)]
  return Object.keys({ ...before, ...after })
    .filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]))
    .map((key) => ({ path: ['routes', name, key], ...(key in after && { value: after[key] }) }))
}

export function buildRenameRouteEdits(
  settings: RoleAndRouteSettings,
  oldName: string,
  newName: string,
  type: Route['type'],
  draft: RouteDraft,
): SettingsEdit[] {
  return [
    buildAddRouteEdit(newName, type, draft),
    ...buildRoleRouteEdits(getRolesUsingRoute(settings, oldName), newName),
    { path: ['routes', oldName] },
  ]
}

/**
 * Returns edits that delete route `name` and reassign its roles to the built-in route of the same type, and the inverse
 * edits in `undo`.
 */
export function buildDeleteRouteEdits(
  settings: RoleAndRouteSettings,
  name: string,
  route: Route,
): { edits: SettingsEdit[]; undo: SettingsEdit[] } {
  const reassignedRoles = isBuiltInRoute(name) ? [] : getRolesUsingRoute(settings, name)
  return {
    edits: [...buildRoleRouteEdits(reassignedRoles, route.type), { path: ['routes', name] }],
    undo: [buildAddRouteEdit(name, route.type, toRouteDraft(route)), ...buildRoleRouteEdits(reassignedRoles, name)],
  }
}
