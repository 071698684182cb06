import { z } from 'zod'
import { hookSettingsShape } from '../chat/hooks.ts'
import { mcpServersSchema } from '../chat/mcp.ts'
import { BUILT_IN_TOOLS } from '../chat/tools.ts'
import { type EndpointSettings, endpointSchema } from '../endpoints/endpoint-settings.ts'
import { TIERS, type Tier, ZONES } from '../endpoints/models.ts'
import { DEFAULT_GATEWAY_PORT } from '../gateway/gateway-call.ts'
import { patternSchema } from '../privacy/patterns.ts'
import { BALANCED_QUALITY } from '../routing/quality.ts'
import { BUILT_IN_ROLES, type Role, type RoleOptions, resolveRoles } from '../routing/roles.ts'
import { BUILT_IN_ROUTES, type Route, routeSchema } from '../routing/routes.ts'
import { isObject } from '../util/is-object.ts'
import { generationParametersSchema } from './generation-parameters.ts'

export const nameSchema = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u, 'use up to 64 letters, digits, dots, dashes and underscores')

export const modelIdSchema = z.string().regex(/^[^/\s]+\/\S.*$/, 'write a model as endpoint/model')

/** Treats a key with a null value, such as `hooks:`, as an absent key. */
function createSectionSchema<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((value) => value ?? {}, z.strictObject(shape))
}

/** Also accepts `on`, `off`, `yes` and `no`, which YAML 1.2 parses as strings. */
const toggleSchema = z.union([z.boolean(), z.stringbool()], { error: 'write true or false' })

const tierSchema = createSectionSchema({
  models: z
    .array(modelIdSchema)
    .nullish()
    .transform((models) => models ?? []),
  enabled: toggleSchema.default(true),
})

export const roleSchema = z.strictObject({
  description: z.string().trim().max(2000).optional(),
  examples: z.array(z.string().max(2000)).max(500).optional(),
  system_prompt: z.string().optional(),
  route: z.string().optional(),
  tools: z.array(z.enum(BUILT_IN_TOOLS)).optional(),
  mcp_servers: z.union([z.literal('all'), z.array(z.string())]).optional(),
  parameters: z.preprocess((value) => value ?? {}, generationParametersSchema).optional(),
  enabled: toggleSchema.optional(),
} satisfies Record<keyof RoleOptions, z.ZodType>)
export type RoleSettings = z.infer<typeof roleSchema>

/**
 * A built-in role name with a null value, such as `default:`, selects that role's defaults. Other non-mapping entries
 * are dropped.
 */
function dropNonMappings(roles: unknown): unknown {
  if (!isObject(roles)) return roles
  const entries = Object.entries(roles).map(([name, role]) => [
    name,
    role ?? (Object.hasOwn(BUILT_IN_ROLES, name) && {}),
  ])
  return Object.fromEntries(entries.filter(([, role]) => isObject(role)))
}

const settingsFileSchema = createSectionSchema({
  endpoints: z.record(nameSchema, endpointSchema).nullish(),
  tiers: createSectionSchema({ efficient: tierSchema, capable: tierSchema }),
  routes: z.record(nameSchema, routeSchema).nullish(),
  routing: createSectionSchema({ quality: z.number().min(0).max(1).default(BALANCED_QUALITY) }),
  roles: z.preprocess(dropNonMappings, z.record(nameSchema, roleSchema).nullish()).optional(),
  multi_role_router: createSectionSchema({
    auto: toggleSchema.default(true),
    handoff: z.enum(['recent', 'none']).default('recent'),
    classifier: z.union([z.enum(TIERS), modelIdSchema]).default('efficient'),
  }),
  privacy: createSectionSchema({
    max_zone: z.enum(ZONES).default('campus'),
    patterns: z
      .array(patternSchema)
      .max(200)
      .nullish()
      .transform((patterns) => patterns ?? []),
  }),
  agent: createSectionSchema({
    /** Timeout in seconds. A value of 0 or less disables it. */
    clarify_timeout: z.number().catch(600),
    max_steps: z.int().min(1).default(30),
  }),
  mcp_servers: mcpServersSchema,
  hooks: createSectionSchema({
    ...hookSettingsShape,
    pre_route_timeout: z
      .number()
      .catch(30)
      .transform((seconds) => Math.min(120, Math.max(1, seconds))),
  }),
  gateway: createSectionSchema({
    enabled: toggleSchema.default(false),
    /** 0 selects any free port. */
    port: z.int().min(0).max(65_535).default(DEFAULT_GATEWAY_PORT),
  }),
  appearance: createSectionSchema({
    theme: z.enum(['system', 'light', 'dark']).default('system'),
    follow_replies: z.boolean().default(true),
  }),
})

/** The effective settings: the file's values with all defaults applied. */
export interface Settings extends Omit<z.infer<typeof settingsFileSchema>, 'endpoints' | 'routes' | 'roles'> {
  /** Null if the file has no `endpoints` value, in which case Turnout probes for a local Ollama. */
  endpoints: Record<string, EndpointSettings> | null
  routes: Record<string, Route>
  roles: Role[]
}

export const settingsSchema = settingsFileSchema.transform((file, context): Settings => {
  const addIssue = (path: (string | number)[], message: string): void => {
    context.addIssue({ code: 'custom', path, message })
  }
  const routes = { ...BUILT_IN_ROUTES, ...file.routes }
  const roles = resolveRoles(file.roles ?? {})
  for (const role of roles) {
    if (!role.description) addIssue(['roles', role.name, 'description'], 'a role needs a description')
    if (!Object.hasOwn(routes, role.route)) {
      addIssue(['roles', role.name, 'route'], `no such route; choose from ${Object.keys(routes).join(', ')}`)
    }
  }
  if (!roles.some((role) => role.enabled)) addIssue(['roles'], 'at least one role must stay on')
  if (getEnabledTiers(file).length === 0) addIssue(['tiers'], 'at least one tier must stay on')
  return { ...file, endpoints: file.endpoints ?? null, routes, roles }
})

export function getEnabledTiers(settings: Pick<Settings, 'tiers'>): Tier[] {
  return TIERS.filter((tier) => settings.tiers[tier].enabled)
}

/** One edit to settings.yaml. If `value` is omitted, the key at `path` is deleted. */
export const settingsEditSchema = z.strictObject({
  path: z.array(z.string().min(1)).min(1),
  value: z.json().optional(),
})
export interface SettingsEdit {
  path: string[]
  value?: unknown
}

export interface SettingsState {
  settings: Settings
  path: string
  /**
   * The file's validation errors, with line numbers and keys. The last valid settings remain in effect while this is
   * set.
   */
  validationError: string | null
}
