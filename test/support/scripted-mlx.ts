/**
 * Mock of `mlx_lm.server`, including its failure modes. Logs its startup flags and requests to the file `$MLX_LOG_FILE`.
 */
import { appendFileSync, existsSync } from 'node:fs'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

const flags = Object.fromEntries(process.argv.slice(2).map((flag) => flag.slice(2).split(/=(.*)/)))
const appendLogEntry = (entry) => appendFileSync(process.env.MLX_LOG_FILE, `${JSON.stringify(entry)}\n`)
const logThreadException = (cause) => console.error(`Exception in thread Thread-1 (_generate):\nTraceback\n${cause}`)
const formatSseEvent = (data) => `data: ${JSON.stringify(data)}\n\n`

appendLogEntry({ flags, env: { HF_HUB_OFFLINE: process.env.HF_HUB_OFFLINE } })
createServer(async (request, response) => {
  if (request.method === 'GET') return response.end('{"status":"ok"}')
  if (!request.headers['content-length']) return response.writeHead(411).end()
  const body = await json(request)
  appendLogEntry({ body })
  if (body.max_tokens === null) return response.destroy()
  if (existsSync('unknown')) return response.writeHead(404).end('{"error":"Model type new not supported."}')
  if (existsSync('corrupt')) return logThreadException('ValueError: bad weights')
  if (!body.stream) return response.end('{}')
  const lastMessage = body.messages.at(-1).content
  if (lastMessage === 'refuse') return response.writeHead(404).end('{"error":"Roles must alternate."}')
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': keepalive 1/9\n\n')
  if (lastMessage === 'crash') return logThreadException('RuntimeError: out of memory')
  for (const delta of [{ reasoning: 'Hm.' }, { content: 'Hello' }])
    response.write(formatSseEvent({ choices: [{ delta }] }))
  if (lastMessage === 'hang') return
  const usage = { prompt_tokens: 9, completion_tokens: 2, prompt_tokens_details: { cached_tokens: 5 } }
  response.write(
    formatSseEvent({ choices: [{ delta: {}, finish_reason: 'stop' }] }) + formatSseEvent({ choices: [], usage }),
  )
  response.end('data: [DONE]\n\n')
}).listen(Number(flags.port), flags.host, () => console.error('Starting httpd'))
