import { spawn } from 'node:child_process'
import { McpServer } from '@modelcontextprotocol/server'
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio'
import { z } from 'zod'

const createTextResult = (text: unknown) => ({ content: [{ type: 'text' as const, text: String(text) }] })

/** Served over stdio when this file is the entry point. */
export function createSampleMcpServer() {
  const server = new McpServer({ name: 'sample', version: '1' })
  server.registerTool(
    'echo',
    { description: 'Says the text again', inputSchema: z.object({ text: z.string() }) },
    ({ text }) => createTextResult(text),
  )
  server.registerTool('key', { description: 'Gives its key' }, () => createTextResult(process.env.SAMPLE_KEY))
  server.registerTool('fail', {}, () => ({ ...createTextResult('No such page'), isError: true }))
  server.registerTool('picture', {}, () => ({ content: [{ type: 'image', mimeType: 'image/png', data: 'AAAA' }] }))
  server.registerTool('hang', {}, () => new Promise<never>(() => {}))
  server.registerTool('crash', {}, () => process.exit(1))
  server.registerTool('child', {}, () =>
    createTextResult(
      spawn(process.execPath, ['-e', 'setTimeout(() => {}, 30000)'], { detached: true, stdio: 'ignore' }).pid,
    ),
  )
  return server
}

if (import.meta.main) await createSampleMcpServer().connect(new StdioServerTransport())
