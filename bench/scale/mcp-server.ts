// MCP server on stdio. The first argument is the number of tools to register.
import { McpServer } from '@modelcontextprotocol/server'
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio'
import { z } from 'zod'

const server = new McpServer({ name: 'many', version: '1' })
const inputSchema = z.object({ query: z.string().describe('What to look for'), limit: z.int().optional() })
for (let index = 0; index < Number(process.argv[2]); index++) {
  const description = `Finds the records of kind ${index} that match a query, newest first.`
  server.registerTool(`find_${index}`, { description, inputSchema }, () => ({ content: [] }))
}
await server.connect(new StdioServerTransport())
