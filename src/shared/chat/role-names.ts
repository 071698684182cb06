import { getEnabledRoles, type Role } from '../routing/roles.ts'

/**
 * Returns the enabled role matching `name`, ignoring case and an omitted `-worker` suffix. Otherwise throws an error
 * that lists the enabled roles.
 */
export function getRoleByName(roles: readonly Role[], name: string): Role {
  const aliases = [name.toLowerCase(), `${name.toLowerCase()}-worker`]
  const role =
    roles.find((candidate) => candidate.name === name) ??
    roles.find((candidate) => aliases.includes(candidate.name.toLowerCase()))
  if (role?.enabled) return role
  const enabledNames = getEnabledRoles(roles).map((candidate) => candidate.name)
  const validationError = role ? `The role "${role.name}" is turned off.` : `There is no role "${name}".`
  throw new Error(`${validationError} Choose from: ${enabledNames.join(', ')}.`)
}
