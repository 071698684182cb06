#!/usr/bin/env node
import '../scripts/setup/require-node.js'
import { existsSync } from 'node:fs'

const cliUrl = new URL('../out/main/cli.js', import.meta.url)
const hasCommand = process.argv.length > 2

async function main() {
  // The renderer is built last, so after a failed build the CLI can exist without it.
  if (!existsSync(hasCommand ? cliUrl : new URL('../out/renderer/index.html', import.meta.url))) {
    const { isCheckout, projectRoot } = await import('../scripts/setup/locate.js')
    const remedy = isCheckout
      ? `Run "npm run build" in ${projectRoot}`
      : 'Install it again, and let npm run its "prepare" script.'
    throw new Error(`Turnout is not built yet. ${remedy}`)
  }
  if (hasCommand) return import(cliUrl.href)
  const { launchWindow } = await import('../scripts/setup/launch-window.js')
  process.exitCode = await launchWindow()
}

await main().catch((error) => {
  console.error(`turnout: ${error.message}`)
  process.exit(1)
})
