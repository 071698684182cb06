import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,tsx}'],
    globalSetup: 'test/support/temp-directory.ts',
    tags: [{ name: 'models', description: 'Needs the embedding model, a chat model or a real model server.' }],
    // The timeouts only detect hangs: no test asserts on speed, and real models are slow on a small machine.
    testTimeout: 60_000,
    hookTimeout: 300_000,
  },
})
