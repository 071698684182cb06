/** Mocks of servers that require a GPU, using the wire formats from their source code and documentation. */
import { startScriptedServer } from '../support/scripted-server.ts'
import { formatSseDelta, formatSseEvent } from '../support/wire-formats.ts'
import { describeServerContract, LONG_REPLY_PROMPT } from './server-contract.ts'

const usage = { prompt_tokens: 15, total_tokens: 22, completion_tokens: 7 }
const overflowMessage =
  "This model's maximum context length is 512 tokens. However, your request has 1090 input tokens."

const WIRE_FORMATS = {
  vLLM: {
    buildDelta: (fields) => fields,
    reasoning: 'reasoning',
    usage: { ...usage, prompt_tokens_details: { cached_tokens: 0 } },
    overflow: { error: { message: overflowMessage, type: 'BadRequestError', param: 'input_tokens', code: 400 } },
  },
  NIM: {
    buildDelta: (fields) => fields,
    reasoning: 'reasoning_content',
    usage,
    overflow: { object: 'error', message: overflowMessage, type: 'BadRequestError', param: null, code: 400 },
  },
  SGLang: {
    // SGLang serializes unset fields as null.
    buildDelta: (fields) => ({ role: null, content: null, reasoning_content: null, tool_calls: null, ...fields }),
    reasoning: 'reasoning_content',
    usage: { ...usage, prompt_tokens_details: null, reasoning_tokens: 0 },
    overflow: {
      object: 'error',
      message: "The input (1090 tokens) is longer than the model's context length (512 tokens).",
      type: 'BadRequestError',
      param: null,
      code: 400,
    },
  },
}

function createReply(wireFormat, { text, body }) {
  const encodeDelta = (fields, finish = null) => formatSseDelta(wireFormat.buildDelta(fields), finish)
  const firstEvent = encodeDelta({ role: 'assistant', content: '' })
  const createCompleteReply = (deltas, finish) => ({
    raw: [
      firstEvent,
      ...deltas.map((fields) => encodeDelta(fields)),
      encodeDelta({}, finish),
      formatSseEvent({ choices: [], usage: wireFormat.usage }),
      'data: [DONE]\n\n',
    ],
  })
  if (text.length > 1000) return { status: 400, errorBody: wireFormat.overflow }
  if (text === LONG_REPLY_PROMPT) return { raw: [firstEvent, encodeDelta({ content: 'Once' })], end: 'hang' }
  if (!body.tools)
    return createCompleteReply(
      [{ [wireFormat.reasoning]: 'Easy.' }, { content: 'It is' }, { content: ' Paris.' }],
      'stop',
    )
  const createToolCallDelta = (fields) => ({ tool_calls: [{ index: 0, id: null, ...fields }] })
  const argumentDeltas = ['{"path":', ` "${text.replace('Open ', '')}"}`].map((part) =>
    createToolCallDelta({ function: { name: null, arguments: part } }),
  )
  return createCompleteReply(
    [createToolCallDelta({ id: 'chatcmpl-tool-1', type: 'function', function: { name: 'read' } }), ...argumentDeltas],
    'tool_calls',
  )
}

for (const [name, wireFormat] of Object.entries(WIRE_FORMATS)) {
  describeServerContract(`a scripted ${name}`, async () => {
    const models = [{ name: 'org/model', window: 512 }]
    const { url, close } = await startScriptedServer({
      kind: 'openai',
      models,
      reply: (request) => createReply(wireFormat, request),
    })
    return { endpoint: { kind: 'openai', url }, model: 'org/model', killServer: close, stop: close }
  })
}
