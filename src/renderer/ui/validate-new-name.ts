import { nameSchema } from '../../shared/settings/settings.ts'
import { formatCode } from './format.ts'

/** Returns a validation error if `name` is in `existingNames` or fails `nameSchema`, otherwise undefined. */
export function validateNewName(name: string, existingNames: string[], entityLabel: string): string | undefined {
  if (existingNames.includes(name)) return `There is already a ${entityLabel} with this name.`
  const issue = nameSchema.safeParse(name).error?.issues[0]
  return issue && `${formatCode(issue.message)}.`
}
