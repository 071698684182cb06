import type { App } from '../app.ts'

interface ModelListEntry {
  id: string
  [field: string]: unknown
}

/** Lists the routes, then every pinnable model, with the fields that the OpenAI and Anthropic clients require. */
export async function listGatewayModels({
  settings,
  registry,
}: Pick<App, 'settings' | 'registry'>): Promise<ModelListEntry[]> {
  const tierModelIds = Object.values(await registry.resolveTiers()).flat()
  const endpointModelIds = registry.state.endpoints.flatMap(({ name, models }) =>
    models.map((model) => `${name}/${model.name}`),
  )
  return [...new Set([...Object.keys(settings.current.routes), ...tierModelIds, ...endpointModelIds])].map((id) => ({
    id,
    object: 'model',
    created: 0,
    owned_by: 'turnout',
    type: 'model',
    display_name: id,
    created_at: new Date(0).toISOString(),
  }))
}
