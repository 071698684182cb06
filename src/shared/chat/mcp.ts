import { z } from 'zod'

export const mcpNameSchema = z
  .string()
  .regex(/^[\p{L}\p{N}@][^\p{C}]{0,99}$/u, 'name a server with up to 100 characters, starting with a letter or digit')

const secretNamesSchema = z
  .array(z.string().regex(/^[\w.-]+$/, 'use letters, digits, dashes and underscores in the name'), {
    error: 'list only the names here, and give the values on the Tools page or in the environment',
  })
  .default([])

export const mcpServerSchema = z
  .strictObject({
    command: z.string().trim().min(1).optional(),
    args: z.array(z.union([z.string(), z.number().transform(String)])).default([]),
    cwd: z.string().min(1).optional(),
    url: z
      .url({ protocol: /^https?$/, error: 'write an address that starts with http:// or https://' })
      .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'put the password in a header, not in the address')
      .optional(),
    env: secretNamesSchema,
    headers: secretNamesSchema,
    enabled: z.boolean().default(true),
  })
  .refine((server) => !server.command !== !server.url, 'needs either a command or a url')
export type McpServerSettings = z.output<typeof mcpServerSchema>

export const mcpServersSchema = z.preprocess((value) => value ?? {}, z.record(mcpNameSchema, mcpServerSchema))

/** A server configuration as entered by the user, including secret values. An empty value retains the stored secret. */
export const mcpDraftSchema = z.object({
  name: z.string(),
  command: z.string().optional(),
  args: z.array(z.string()).default([]),
  cwd: z.string().optional(),
  url: z.string().optional(),
  env: z.record(z.string(), z.string()).default({}),
  headers: z.record(z.string(), z.string()).default({}),
  enabled: z.boolean().default(true),
})
export type McpDraft = z.output<typeof mcpDraftSchema>

export interface McpServerState {
  name: string
  settings: McpServerSettings
  /** `idle` until the server is first used. */
  status: 'off' | 'idle' | 'connecting' | 'ready' | 'failed'
  error: string | null
  tools: { name: string; description: string }[]
}

export interface McpState {
  servers: McpServerState[]
}

export interface McpSaveResult {
  /** True if no keychain is available, so the secrets are held in memory until Turnout exits. */
  hasUnpersistedSecrets: boolean
}
