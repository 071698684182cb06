import { once } from 'node:events'
import { createServer, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'

export const USAGE = { prompt_tokens: 1000, completion_tokens: 10, total_tokens: 1010 }
export const SSE_HEADERS = { 'content-type': 'text/event-stream' }
export const JSON_HEADERS = { 'content-type': 'application/json' }

function formatChunkEvent(fields: object): string {
  const chunk = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: 'mock', ...fields }
  return `data: ${JSON.stringify(chunk)}\n\n`
}

export function formatTextEvent(content: string): string {
  return formatChunkEvent({ choices: [{ index: 0, delta: { role: 'assistant', content }, finish_reason: null }] })
}

export const FINAL_EVENTS = `${formatChunkEvent({ choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] })}${formatChunkEvent({ choices: [], usage: USAGE })}data: [DONE]\n\n`

/** Returns the server's origin URL. */
export async function listenOnLoopback(server: Server, port = 0): Promise<string> {
  server.keepAliveTimeout = 600_000
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

/** Creates a server that buffers each request body and passes it to `handleBody`. */
export function createBufferingServer(handleBody: (body: Buffer, response: ServerResponse) => void): Server {
  return createServer((request, response) => {
    const chunks: Buffer[] = []
    request.on('data', (chunk) => chunks.push(chunk)).on('end', () => handleBody(Buffer.concat(chunks), response))
  })
}

/** Creates an OpenAI-compatible server that lists the models `fast` and `coding`. */
export function createModelServer(handleChat: (body: Buffer, response: ServerResponse) => void): Server {
  const data = ['fast', 'coding'].map((id) => ({ id, object: 'model', max_model_len: 4_000_000 }))
  return createBufferingServer((body, response) => {
    const { url } = response.req
    if (url === '/v1/chat/completions') handleChat(body, response)
    else if (url === '/v1/models') response.writeHead(200, JSON_HEADERS).end(JSON.stringify({ object: 'list', data }))
    else response.writeHead(404).end()
  })
}
