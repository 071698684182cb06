import type { ModelInfo } from '../../shared/endpoints/endpoint-state.ts'
import type { Endpoint } from '../endpoints/endpoint.ts'
import type { PassthroughRequest, RawResponseChunk } from '../endpoints/providers/openai/passthrough.ts'
import { type ChatChunk, type ChatRequest, ModelError } from '../llm/chat-types.ts'
import { splitThinking } from '../llm/think-tags.ts'
import { raceWithAbort } from '../util/timing.ts'
import type { Call } from './types.ts'
import type { Watchdog } from './watchdog.ts'

export type ModelOutput = Exclude<ChatChunk, { type: 'end' }> | RawResponseChunk
export type EndChunk = Extract<ChatChunk, { type: 'end' }>

export interface StreamReplyOptions {
  endpoint: Endpoint
  model: ModelInfo
  request: ChatRequest
  verbatim: PassthroughRequest | undefined
  waitForDrain: Call['waitForDrain']
  signal: AbortSignal
  watchdog: Watchdog
  onOutput: (output: ModelOutput) => void
}

async function* reportActivity(chunks: AsyncIterable<ChatChunk>, watchdog: Watchdog): AsyncGenerator<ChatChunk> {
  for await (const chunk of chunks) {
    watchdog.recordActivity()
    yield chunk
  }
}

/** Streams one request to one model. Rejects with a `ModelError`, and always closes the upstream request. */
export async function streamModelReply({
  endpoint,
  model,
  request,
  verbatim,
  waitForDrain,
  signal,
  watchdog,
  onOutput,
}: StreamReplyOptions): Promise<EndChunk> {
  const { provider, settings } = endpoint
  try {
    return await endpoint.runRequest(watchdog.linkSignal(signal), async (connection) => {
      const chunks =
        verbatim && provider.relayChat
          ? provider.relayChat(connection, model, request, verbatim)
          : splitThinking(reportActivity(provider.streamChat(connection, model, request, settings), watchdog))
      let end: EndChunk | undefined
      for await (const chunk of chunks) {
        watchdog.recordActivity()
        signal.throwIfAborted()
        if (chunk.type === 'end') end = chunk
        else onOutput(chunk)
        const drained = waitForDrain?.()
        if (drained) await raceWithAbort(drained, signal)
      }
      if (!end) throw new ModelError('broken_stream', 'The stream ended before the reply was complete.')
      return end
    })
  } finally {
    watchdog.stop()
  }
}
