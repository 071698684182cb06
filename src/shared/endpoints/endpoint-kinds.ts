/**
 * The values of `endpoints.NAME.kind`, each with its rule for `url`. This is all that the settings schema, which also
 * runs in the renderer, knows about a provider. `createProviders` compiles only if it has exactly these keys.
 */
export const ENDPOINT_KINDS = {
  ollama: { url: 'optional' },
  mlx: { url: 'forbidden' },
  openai: { url: 'required' },
} as const satisfies Record<string, { url: 'required' | 'optional' | 'forbidden' }>

export type EndpointKind = keyof typeof ENDPOINT_KINDS
