import { createParser } from 'eventsource-parser'
import type { Dispatcher } from 'undici'
import type { ModelInfo } from '../../../../shared/endpoints/endpoint-state.ts'
import type { ChatChunk, ChatRequest } from '../../../llm/chat-types.ts'
import { type EndpointConnection, postJson } from '../../http-client.ts'
import { DeltaAccumulator } from './delta-accumulator.ts'
import type { PassthroughRequest, RawResponseChunk } from './passthrough.ts'
import { getRetryChanges, type RequestBody } from './rejected-fields.ts'
import { buildChatBody } from './request-body.ts'

type Response = Dispatcher.ResponseData

async function postChatCompletion(
  connection: EndpointConnection,
  body: RequestBody,
  encodeBody: (body: RequestBody) => string | Buffer,
): Promise<Response> {
  try {
    return await postJson(connection, '/chat/completions', encodeBody(body))
  } catch (error) {
    const changes = getRetryChanges(body, error)
    if (!changes) throw error
    return postChatCompletion(connection, { ...body, ...changes }, encodeBody)
  }
}

function isJsonResponse({ headers }: Response): boolean {
  return headers['content-type']?.includes('application/json') ?? false
}

const DONE_EVENT = '[DONE]'

/** Yields the `data` of each server-sent event, up to and including `[DONE]`. */
async function* readEventData({ body }: Response): AsyncGenerator<string> {
  const events: string[] = []
  const parser = createParser({ onEvent: ({ data }) => events.push(data.trim()) })
  const decoder = new TextDecoder()
  for await (const bytes of body) {
    parser.feed(decoder.decode(bytes, { stream: true }))
    for (const data of events.splice(0)) {
      if (data) yield data
      if (data === DONE_EVENT) return
    }
  }
}

export async function* streamOpenAi(
  connection: EndpointConnection,
  model: ModelInfo,
  request: ChatRequest,
): AsyncGenerator<ChatChunk> {
  yield* readChunks(await postChatCompletion(connection, buildChatBody(model.name, request), JSON.stringify))
}

async function* readChunks(response: Response): AsyncGenerator<ChatChunk> {
  const accumulator = new DeltaAccumulator()
  if (isJsonResponse(response)) {
    yield* accumulator.parseEvent(await response.body.text())
    return yield* accumulator.flushChunks()
  }
  for await (const data of readEventData(response)) {
    if (data === DONE_EVENT) return yield* accumulator.flushChunks()
    yield* accumulator.parseEvent(data)
  }
  if (accumulator.isFinished) yield* accumulator.flushChunks()
}

/**
 * Forwards the client's raw request and yields the raw response. Raw data is buffered until the first output, so that
 * failover remains possible.
 */
export async function* relayOpenAi(
  connection: EndpointConnection,
  model: ModelInfo,
  { maxTokens }: ChatRequest,
  { stream, streamOptions, maxTokensKey, encodeBody }: PassthroughRequest,
): AsyncGenerator<ChatChunk | RawResponseChunk> {
  const options = stream ? { ...streamOptions, include_usage: true } : undefined
  const body = { model: model.name, [maxTokensKey]: maxTokens, stream_options: options }
  const response = await postChatCompletion(connection, body, encodeBody)
  if (isJsonResponse(response) === stream) return yield* readChunks(response)

  const accumulator = new DeltaAccumulator()
  let buffer = ''
  let hasOutput = false
  for await (const data of stream ? readEventData(response) : [await response.body.text()]) {
    if (data === DONE_EVENT) return yield* accumulator.flushChunks()
    const chunks = [...accumulator.parseEvent(data)]
    if (!stream) buffer = data
    else if (streamOptions?.include_usage || !accumulator.isUsageOnly)
      buffer += `data: ${data.replaceAll('\n', '\ndata: ')}\n\n`
    hasOutput ||= chunks.length > 0 || accumulator.hasToolCalls || accumulator.isTruncated
    if (!hasOutput) continue
    if (buffer) yield { type: 'wire', text: buffer }
    buffer = ''
    yield* chunks
  }
  if (accumulator.isFinished || !stream) yield* accumulator.flushChunks()
}
