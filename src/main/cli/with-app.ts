import { type App, createApp } from '../app.ts'
import { resolveDataPaths } from '../platform/data-paths.ts'
import { terminalLogger } from './terminal.ts'

export async function withApp<Result>(operation: (app: App) => Promise<Result>): Promise<Result> {
  const app = createApp(resolveDataPaths(), terminalLogger)
  try {
    return await operation(app)
  } finally {
    await app.close()
  }
}
