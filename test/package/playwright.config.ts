import { defineConfig } from '@playwright/test'
import windowTests from '../../playwright.config.ts'

export default defineConfig({
  ...windowTests,
  testDir: '.',
  globalSetup: '../support/temp-directory.ts',
  outputDir: '../../test-results/package',
  timeout: 900_000,
})
