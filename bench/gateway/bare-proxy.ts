/** Baseline Node proxy: parses, re-serialises and forwards each request. */
import { request } from 'node:http'
import { createBufferingServer, JSON_HEADERS, listenOnLoopback } from './http-helpers.ts'

const [port, upstream] = process.argv.slice(2)

const server = createBufferingServer((body, response) => {
  if (body.length === 0) return void response.end()
  request(`${upstream}/v1/chat/completions`, { method: 'POST', headers: JSON_HEADERS }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode ?? 502, { 'content-type': reply.headers['content-type'] })),
  ).end(JSON.stringify({ ...JSON.parse(body.toString()), model: 'fast' }))
})
await listenOnLoopback(server, Number(port))
