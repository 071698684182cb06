import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { projectRoot } from '../../scripts/setup/locate.js'

const readProjectFile = (path: string) => readFileSync(join(projectRoot, path), 'utf8')

test('the macOS build declares its local network usage and the JIT entitlement', () => {
  const { mac } = parse(readProjectFile('electron-builder.yml'))
  expect(mac.extendInfo.NSLocalNetworkUsageDescription).toMatch(/model servers/)
  for (const file of [mac.entitlements, mac.entitlementsInherit])
    expect(readProjectFile(file)).toMatch(/allow-jit<\/key>\s*<true/)
})
