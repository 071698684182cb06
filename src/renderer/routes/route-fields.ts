/** Form fields for route settings, derived from `routeSchema`. */
import { z } from 'zod'
import type { OptionCondition } from '../../shared/routing/route-strategy.ts'
import { getRouteStrategy, type Route, routeSchema } from '../../shared/routing/routes.ts'
import { formatCode } from '../ui/format.ts'

export interface RouteField {
  key: string
  title: string
  description: string
  kind: 'number' | 'boolean' | 'text'
  choices: string[] | undefined
  /** The default value as a string; empty if the field has no default. */
  defaultText: string
  condition: OptionCondition | undefined
}

/** Maps each field key to its input text. An empty string selects the default value. */
export type RouteDraft = Record<string, string>

const FIELD_KINDS: Record<string, RouteField['kind']> = { number: 'number', integer: 'number', boolean: 'boolean' }

function createRouteField(type: Route['type'], key: string, schema: z.ZodType): RouteField {
  const jsonSchema = z.toJSONSchema(schema, { io: 'input' })
  return {
    key,
    title: jsonSchema.title ?? formatCode(key),
    description: jsonSchema.description ?? '',
    kind: FIELD_KINDS[String(jsonSchema.type)] ?? 'text',
    choices: jsonSchema.enum?.map(String),
    defaultText: String(jsonSchema.default ?? ''),
    condition: getRouteStrategy(type).optionConditions?.[key],
  }
}

export const ROUTE_FIELDS = Object.fromEntries(
  routeSchema.options.map(({ shape: { type, ...shape } }) => [
    type.value,
    Object.entries<z.ZodType>(shape).map(([key, schema]) => createRouteField(type.value, key, schema)),
  ]),
) as Record<Route['type'], RouteField[]>

export function toRouteDraft(route: Route): RouteDraft {
  const values: Record<string, unknown> = route
  return Object.fromEntries(ROUTE_FIELDS[route.type].map(({ key }) => [key, String(values[key] ?? '')]))
}

function parseFieldValue({ kind }: RouteField, text: string): unknown {
  if (kind === 'text') return text
  return kind === 'number' ? Number(text) : text === 'true'
}

export function isFieldChanged(field: RouteField, draft: RouteDraft): boolean {
  const text = draft[field.key] ?? ''
  return (
    text.trim() !== '' &&
    (field.defaultText === '' || parseFieldValue(field, text) !== parseFieldValue(field, field.defaultText))
  )
}

/** Returns false if the other values in `draft` make the route ignore `field` and `field` has its default value. */
export function isFieldRelevant(field: RouteField, draft: RouteDraft): boolean {
  const { condition } = field
  return !condition || draft[condition.key] === String(condition.value) || isFieldChanged(field, draft)
}

/**
 * Returns the values to write to settings.yaml. Defaults are omitted, so that those fields continue to inherit them.
 */
export function getNonDefaultValues(type: Route['type'], draft: RouteDraft): Record<string, unknown> {
  const changedFields = ROUTE_FIELDS[type].filter((field) => isFieldChanged(field, draft))
  return Object.fromEntries(changedFields.map((field) => [field.key, parseFieldValue(field, draft[field.key] ?? '')]))
}

function formatIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type') return issue.expected === 'int' ? 'write a whole number' : 'write a number'
  if (issue.code === 'too_small' && issue.origin === 'number')
    return issue.inclusive ? `use ${issue.minimum} or more` : `use more than ${issue.minimum}`
  if (issue.code === 'too_big') return `use at most ${issue.maximum}${issue.origin === 'string' ? ' characters' : ''}`
  return undefined
}

/**
 * Maps each invalid field key to its first validation error. Field keys within a message are replaced by their titles.
 */
export function validateRouteDraft(type: Route['type'], draft: RouteDraft): Map<string, string> {
  const issues =
    routeSchema.safeParse({ type, ...getNonDefaultValues(type, draft) }, { error: formatIssue }).error?.issues ?? []
  const toFieldTitle = (fieldKey: string): string => {
    const field = ROUTE_FIELDS[type].find(({ key }) => key === fieldKey)
    return field ? `“${field.title}”` : fieldKey
  }
  return new Map(
    issues.toReversed().map(({ path, message }) => {
      const text = message.replace(/\b[a-z]+(?:_[a-z]+)+\b/g, toFieldTitle)
      return [String(path[0]), `${text.charAt(0).toUpperCase()}${text.slice(1)}.`]
    }),
  )
}

export function formatFieldValue({ kind, choices }: RouteField, text: string): string {
  if (kind === 'boolean') return text === 'true' ? 'On' : 'Off'
  return choices ? formatCode(text) : text
}

/** Formats the type of `route` and its non-default values. */
export function describeRouteOptions(route: Route): string {
  const draft = toRouteDraft(route)
  const changes = ROUTE_FIELDS[route.type]
    .filter((field) => isFieldChanged(field, draft))
    .map((field) => `${field.title}: ${formatFieldValue(field, draft[field.key] ?? '')}`)
  return [`Based on ${route.type}`, ...changes].join(' · ')
}
