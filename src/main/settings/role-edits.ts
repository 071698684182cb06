import { isDeepStrictEqual } from 'node:util'
import { resolveRoles } from '../../shared/routing/roles.ts'
import type { RoleSettings, SettingsEdit, SettingsState } from '../../shared/settings/settings.ts'
import type { SettingsFile } from './settings-file.ts'

/**
 * Returns edits that declare each current role missing from the file, because any entry under `roles` replaces the
 * built-in set.
 */
function createRolePreservationEdits(settings: SettingsFile): SettingsEdit[] {
  const declaredRoles = settings.getMappingKeys('roles')
  return settings.current.roles
    .filter(({ name }) => !declaredRoles.has(name))
    .map(({ name }) => ({ path: ['roles', name], value: {} }))
}

/** Keys that are deleted when set to their default, so that they follow later changes to that default. */
const INHERITED_KEYS = ['system_prompt', 'parameters'] as const

/** Writes the keys of `role`, and deletes those whose value is undefined. */
export function saveRole(settings: SettingsFile, name: string, role: RoleSettings): SettingsState {
  settings.reload()
  const description = role.description ?? settings.current.roles.find((other) => other.name === name)?.description
  const [defaultRole] = resolveRoles({ [name]: { description } })
  const fields = { ...role }
  for (const key of INHERITED_KEYS) {
    if (isDeepStrictEqual(role[key], defaultRole?.[key])) fields[key] = undefined
  }
  const fieldEdits = Object.entries(fields).map(([key, value]) => ({ path: ['roles', name, key], value }))
  return settings.applyEdits([...createRolePreservationEdits(settings), ...fieldEdits])
}

export function removeRole(settings: SettingsFile, name: string): SettingsState {
  settings.reload()
  if (!settings.current.roles.some((role) => role.name !== name && role.enabled)) {
    throw new Error('At least one role must stay on.')
  }
  return settings.applyEdits([...createRolePreservationEdits(settings), { path: ['roles', name] }])
}
