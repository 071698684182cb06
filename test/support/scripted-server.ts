import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http'
import { createServer as createTlsServer } from 'node:https'
import type { AddressInfo } from 'node:net'
import { text as readText } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { WIRE_FORMATS, type WireFormat } from './wire-formats.ts'

export interface ScriptedModel {
  name: string
  /** Context window in tokens. Defaults to 32,768. */
  window?: number
  size?: number
  /** Ollama only. Defaults to `completion` and `tools`. */
  capabilities?: string[]
  /** Ollama only. Lists the model with a `remote_host`. */
  cloud?: boolean
}

/** Fields are applied in declaration order. */
export interface ScriptedReply {
  /** Delay before the response headers: milliseconds, or a promise to await. */
  wait?: number | Promise<unknown>
  /** Never responds to this request. Health probes still succeed, unlike with `frozen`. */
  hang?: boolean
  /** Responds with this HTTP status and `error` as the message. */
  status?: number
  /** With `status`, the exact response body. Overrides `error`. */
  errorBody?: object
  headers?: Record<string, string>
  /** Verbatim body chunks. Use instead of the fields below. */
  raw?: (string | Uint8Array)[]
  reasoning?: string | string[]
  /** In an array, a string is a chunk, a number is a delay in ms, and a promise is awaited. */
  text?: string | (string | number | Promise<unknown>)[]
  toolCalls?: { id?: string; name: string; arguments: object }[]
  /** Without `status`, emitted as an in-stream error. */
  error?: string
  /**
   * Abnormal termination: `die` closes the socket, `cut` omits the final event, and `hang` leaves the response open.
   */
  end?: 'die' | 'cut' | 'hang'
  finish?: 'stop' | 'length'
  usage?: { prompt: number; completion: number; cached?: number }
}

export interface ScriptedRequest {
  model: string
  /** Without the `<app_note>` that states the date and role. `body.messages` is verbatim. */
  messages: { role: string; content: string }[]
  /** The last message's content. */
  text: string
  // biome-ignore lint/suspicious/noExplicitAny: tests assert on arbitrary fields of the request body
  body: any
  headers: IncomingHttpHeaders
  /** True if the client disconnected before the response ended. */
  disconnected: boolean
  /** Resolves when the response closes, for any reason. */
  closed: Promise<unknown>
}

export interface ScriptedOptions {
  kind: 'openai' | 'ollama'
  models?: (string | ScriptedModel)[]
  reply?: (request: ScriptedRequest) => string | ScriptedReply | Promise<string | ScriptedReply>
  /** API key required for chat requests. As in llama.cpp, listing models requires no key. */
  key?: string
  port?: number
  /** Additional or overriding responses by path. Strings are sent verbatim, and objects as JSON. */
  pages?: Record<string, string | object>
  /** Enables HTTPS with this key and certificate. */
  tls?: { key: Buffer; cert: Buffer }
}

export interface ScriptedServer extends Required<Pick<ScriptedOptions, 'kind' | 'models' | 'reply'>> {
  /** The endpoint's `url` setting. */
  url: string
  port: number
  /** Chat requests, oldest first. */
  requests: ScriptedRequest[]
  /** All HTTP requests, including non-chat requests. */
  hits: { path: string; headers: IncomingHttpHeaders }[]
  /** While true, the server accepts connections but never responds. */
  frozen: boolean
  close(): Promise<void>
}

function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body))
}

function removeAppNotes(message: ScriptedRequest['messages'][number]) {
  if (typeof message.content !== 'string') return message
  return { ...message, content: message.content.replaceAll(/\n\n<app_note>.*?<\/app_note>/gs, '') }
}

function waitForDelay(delay: number | Promise<unknown>) {
  return typeof delay === 'number' ? sleep(delay, undefined, { ref: false }) : delay
}

async function writeScriptedReply(reply: ScriptedReply, wireFormat: WireFormat, response: ServerResponse) {
  if (reply.wait) await waitForDelay(reply.wait)
  if (reply.hang) return
  if (reply.status)
    return sendJson(
      response,
      reply.status,
      reply.errorBody ?? wireFormat.createErrorBody(reply.error ?? 'scripted'),
      reply.headers,
    )
  response.writeHead(200, { 'content-type': wireFormat.contentType, ...reply.headers }).flushHeaders()
  const writeChunk = (chunk: string | Uint8Array) => new Promise((resolve) => response.write(chunk, resolve))
  for (const chunk of reply.raw ?? []) await writeChunk(chunk)
  for (const text of [reply.reasoning ?? []].flat()) await writeChunk(wireFormat.formatReasoning(text))
  for (const step of [reply.text ?? []].flat())
    await (typeof step === 'string' ? writeChunk(wireFormat.formatText(step)) : waitForDelay(step))
  for (const [index, call] of (reply.toolCalls ?? []).entries()) {
    await writeChunk(wireFormat.formatToolCall({ id: `call_${index}`, ...call }, index))
  }
  if (reply.end === 'hang') return
  if (reply.end === 'die') return void response.socket?.end()
  if (reply.error) await writeChunk(wireFormat.formatError(reply.error))
  else if (!reply.end && !reply.raw)
    await writeChunk(wireFormat.formatEnd(reply.finish ?? 'stop', reply.usage ?? { prompt: 10, completion: 5 }))
  response.end()
}

/** Starts a mock model server on a free loopback port. `models`, `reply` and `frozen` are mutable at runtime. */
export async function startScriptedServer(options: ScriptedOptions): Promise<ScriptedServer> {
  const wireFormat = WIRE_FORMATS[options.kind]
  const server = options.tls ? createTlsServer(options.tls) : createServer()
  server.on('request', async (incoming, response) => {
    const { url: path = '', headers } = incoming
    scriptedServer.hits.push({ path, headers })
    const body = JSON.parse((await readText(incoming).catch(() => '')) || '{}')
    const models = scriptedServer.models.map((model) => (typeof model === 'string' ? { name: model } : model))
    if (path !== wireFormat.chatPath) {
      const responseBody = options.pages?.[path] ?? wireFormat.getMetadataResponse(path, models, body.model)
      if (scriptedServer.frozen) return
      if (typeof responseBody === 'string') response.end(responseBody)
      else sendJson(response, responseBody ? 200 : 404, responseBody ?? wireFormat.createErrorBody('not found'))
      return
    }
    const { model } = body
    const messages = (body.messages ?? []).map(removeAppNotes)
    const closed = new Promise<void>((resolve) => {
      response.on('close', () => {
        request.disconnected = !response.writableEnded
        resolve()
      })
    })
    const request = {
      model,
      messages,
      text: messages.at(-1)?.content ?? '',
      body,
      headers,
      disconnected: false,
      closed,
    }
    scriptedServer.requests.push(request)
    if (scriptedServer.frozen) return
    if (options.key && headers.authorization !== `Bearer ${options.key}`) {
      return sendJson(response, 401, wireFormat.createErrorBody('Invalid API key'))
    }
    if (!models.some(({ name }) => name === model || name === `${model}:latest`)) {
      return sendJson(response, 404, wireFormat.createErrorBody(`model '${model}' not found`))
    }
    const reply = await scriptedServer.reply(request)
    await writeScriptedReply(typeof reply === 'string' ? { text: reply } : reply, wireFormat, response)
  })
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  const scriptedServer: ScriptedServer = {
    kind: options.kind,
    models: options.models ?? ['model'],
    reply: options.reply ?? (({ model }) => `Hello from ${model}.`),
    url: `http${options.tls ? 's' : ''}://127.0.0.1:${port}${options.kind === 'openai' ? '/v1' : ''}`,
    port,
    requests: [],
    hits: [],
    frozen: false,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve())
        server.closeAllConnections()
      }),
  }
  return scriptedServer
}
