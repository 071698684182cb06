import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test as base, type ElectronApplication, expect, type Locator, type Page } from '@playwright/test'
import { stringify } from 'yaml'
import { launchApp } from '../../support/electron.ts'
import { type ScriptedServer, startScriptedServer } from '../../support/scripted-server.ts'
import { createTempDirectory } from '../../support/temp-directory.ts'

export function createDataDirectory(settings: object, dataDirectory = createTempDirectory()): string {
  writeFileSync(join(dataDirectory, 'settings.yaml'), stringify(settings))
  return dataDirectory
}

/** Returns settings with one role and two tiers, served by the models `fast` and `coding` at `url`. */
export function createTestSettings(url: string, models?: object) {
  return {
    endpoints: { dgx: { kind: 'openai', url, zone: 'device', models } },
    tiers: { efficient: { models: ['dgx/fast'] }, capable: { models: ['dgx/coding'] } },
    multi_role_router: { auto: false },
    roles: { default: { route: 'efficient' } },
  }
}

export function createScriptedDataDirectory(url: string, overrides = {}): string {
  return createDataDirectory({ ...createTestSettings(url), ...overrides })
}

export interface LaunchedWindow {
  app: ElectronApplication
  page: Page
  getButton: (name: string | RegExp) => Locator
  getRegion: (name: string) => Locator
}

interface Fixtures {
  /** Serves the models `fast` and `coding`, as `createTestSettings` expects. */
  server: ScriptedServer
  /** Teardown closes the most recently launched app, and fails the test on any uncaught page error. */
  launchWindow: (dataDirectory: string, env?: Record<string, string>) => Promise<LaunchedWindow>
}

export const test = base.extend<Fixtures>({
  server: async ({ playwright: _ }, useFixture) => {
    const server = await startScriptedServer({ kind: 'openai', models: ['fast', 'coding'] })
    await useFixture(server)
    await server.close()
  },
  launchWindow: async ({ playwright: _ }, useFixture) => {
    let latestApp: ElectronApplication | undefined
    const errors: Error[] = []
    await useFixture(async (dataDirectory, env) => {
      const { app, page } = await launchApp({ dataDirectory, env })
      latestApp = app
      page.on('pageerror', (error) => errors.push(error))
      const getButton = (name) => page.getByRole('button', { name, exact: true })
      return { app, page, getButton, getRegion: (name) => page.getByRole('region', { name, exact: true }) }
    })
    await latestApp?.close()
    expect(errors).toEqual([])
  },
})
