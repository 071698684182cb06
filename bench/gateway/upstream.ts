/** Mock model server that responds immediately with the request's byte count, without parsing the body. */
import {
  createModelServer,
  FINAL_EVENTS,
  formatTextEvent,
  JSON_HEADERS,
  listenOnLoopback,
  SSE_HEADERS,
  USAGE,
} from './http-helpers.ts'

const server = createModelServer((body, response) => {
  const content = `Received ${body.length} bytes.`
  const keyOffset = body.lastIndexOf('"stream":')
  if (keyOffset >= 0 && body.toString('latin1', keyOffset, keyOffset + 14).includes('true')) {
    response.writeHead(200, SSE_HEADERS).end(formatTextEvent(content) + FINAL_EVENTS)
    return
  }
  const choices = [{ index: 0, message: { role: 'assistant', content }, finish_reason: 'stop' }]
  const reply = { id: 'chatcmpl-1', object: 'chat.completion', created: 1, model: 'mock', choices, usage: USAGE }
  response.writeHead(200, JSON_HEADERS).end(JSON.stringify(reply))
})
await listenOnLoopback(server, Number(process.argv[2]))
