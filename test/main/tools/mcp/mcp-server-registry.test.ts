import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server'
import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { isProcessAlive } from '../../../../src/main/platform/processes/process-alive.ts'
import { parseMcpConfig } from '../../../../src/main/tools/mcp/parse-config.ts'
import { getQualifiedToolName } from '../../../../src/main/tools/mcp/remote-tool.ts'
import { startHttpServer } from '../../../support/http.ts'
import { createSampleMcpServer } from '../../../support/mcp-server.ts'
import { openTestToolRegistry } from '../../../support/tool-registry.ts'

const SAMPLE_SERVER = {
  command: process.execPath,
  args: [resolve('test/support/mcp-server.ts')],
  env: { SAMPLE_KEY: 'sk-sample' },
}

async function setUpServers(mcpServers: object) {
  const fixture = openTestToolRegistry()
  await fixture.handlers['mcp.paste']({ text: JSON.stringify({ mcpServers }) })
  return fixture
}

test('an MCP tool requires approval and returns images and errors, and its secret is not written to settings.yaml', async () => {
  const { runTool, prepareToolCall, resolvePath, listTools, abortController } = await setUpServers({ s: SAMPLE_SERVER })
  expect((await prepareToolCall('s__echo', { text: 'hi' })).approval).toEqual({
    tool: 's__echo',
    args: { text: 'hi' },
    server: 's',
  })
  expect((await runTool('s__key', {})).content).toBe('sk-sample')
  expect(readFileSync(resolvePath('data/settings.yaml'), 'utf8')).not.toContain('sk-sample')
  expect(await runTool('s__fail', {})).toMatchObject({ outcome: 'error', content: 'No such page' })
  expect((await runTool('s__picture', {})).images).toHaveLength(1)
  expect((await listTools({ mcp_servers: [] }, null)).tools).toHaveLength(1)
  const pendingCall = runTool('s__hang', {})
  await runTool('s__key', {})
  abortController.abort()
  expect((await pendingCall).outcome).toBe('stopped')
})

test.skipIf(process.platform === 'win32')(
  'no descendant process survives a crash, a reconnect or a close',
  async () => {
    const { runTool, toolRegistry } = await setUpServers({ s: SAMPLE_SERVER })
    const crashServer = () => expect(runTool('s__crash', {})).rejects.toThrow('failed')
    for (const terminateServer of [crashServer, () => toolRegistry.mcp.reconnect('s'), () => toolRegistry.close()]) {
      const pid = Number((await runTool('s__child', {})).content)
      expect(isProcessAlive(pid)).toBe(true)
      await terminateServer()
      await vi.waitFor(() => expect(isProcessAlive(pid)).toBe(false), 5000)
    }
  },
)

test('reports a failed server in errorMessages and redacts its secret', async () => {
  const failingServer = { ...SAMPLE_SERVER, args: ['-e', 'console.error("bad key", process.env.SAMPLE_KEY)'] }
  const { listTools, toolRegistry } = await setUpServers({ absent: { command: './absent' }, dies: failingServer })
  expect((await listTools()).errorMessages).toEqual([
    expect.stringContaining('absent was not found'),
    expect.stringContaining('dies'),
  ])
  expect(toolRegistry.mcp.state.servers[1]?.error).toContain('bad key [hidden]')
})

test('sends a configured header to an HTTP server, but not after its origin changes', async () => {
  const url = await startHttpServer(async (request, response) => {
    if (request.headers.authorization !== 'Bearer right') return void response.writeHead(401).end()
    if (request.method !== 'POST') return void response.writeHead(405).end()
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true })
    await createSampleMcpServer().connect(transport)
    const init = { method: 'POST', headers: request.headers as Record<string, string>, body: await buffer(request) }
    const mcpResponse = await transport.handleRequest(new Request(url, init))
    response.writeHead(mcpResponse.status, Object.fromEntries(mcpResponse.headers)).end(await mcpResponse.text())
  })
  const { runTool, listTools, handlers } = await setUpServers({
    web: { url, headers: { Authorization: 'Bearer right' } },
    keyless: { url },
  })
  expect((await runTool('web__echo', { text: 'hi' })).content).toBe('hi')
  const newUrl = await startHttpServer((_, response) => response.end())
  await handlers['mcp.save']({
    editing: true,
    draft: { name: 'web', url: newUrl, args: [], env: {}, headers: { Authorization: '' }, enabled: true },
  })
  expect((await listTools()).errorMessages).toEqual([
    expect.stringContaining('refused access'),
    expect.stringContaining('has no value'),
  ])
})

test.each([
  '{"mcpServers": {"a": {"command": "npx", "args": ["-y", "b"]}}}',
  '"a": {"command": "npx -y b"},',
  '\uFEFF{\u00a0“a”: {“command”: [“npx”, “-y”, “b”]}}',
  'Add this:\r\n```json\r\n{"inputs": [], "servers": { // mine\r\n"a": {"type": "stdio", "command": "npx", "args": ["-y", "b",],},}}\r\n```',
])('parseMcpConfig parses %j to the same draft', (text) => {
  expect(parseMcpConfig(text)).toEqual([
    { name: 'a', command: 'npx', args: ['-y', 'b'], env: {}, headers: {}, enabled: true },
  ])
})

test('rejects invalid JSON with the line number', () => {
  expect(() => parseMcpConfig('{\n"a": {"command" "b"}}')).toThrow('colon expected on line 2')
})

test('qualified tool names are valid and unique', () => {
  const namePart = fc.string({
    unit: fc.constantFrom('a', '_', '.', '1', 'é', 'x'.repeat(40)),
    minLength: 1,
    maxLength: 4,
  })
  const pairs = fc.uniqueArray(fc.tuple(namePart, namePart), { selector: (pair) => pair.join(), minLength: 40 })
  fc.assert(
    fc.property(pairs, (generatedPairs) => {
      const names = generatedPairs.map((pair) => getQualifiedToolName(...pair))
      for (const name of names) expect(name).toMatch(/^[a-z][\w-]{0,63}$/i)
      expect(new Set(names).size).toBe(generatedPairs.length)
    }),
    { seed: 1 },
  )
})
