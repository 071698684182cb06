const WORDS = 'route session buffer index parse value result error stream record window handle option queue'.split(' ')
const TOOLS = ['read', 'grep', 'edit', 'bash'].map((name) => ({
  type: 'function',
  function: {
    name,
    description: `Runs ${name} in the workspace.`,
    parameters: { type: 'object', properties: { path: { type: 'string' }, command: { type: 'string' } } },
  },
}))

let sequenceNumber = 0

/** Generates at least `length` characters of source code with unique lines, to prevent accidental cache hits. */
function generateCode(length: number): string {
  let text = ''
  while (text.length < length) {
    const lineId = ++sequenceNumber
    const selectWord = (divisor: number): string => WORDS[Math.floor(lineId / divisor) % WORDS.length] as string
    text += `  const ${selectWord(1)}_${lineId.toString(36)} = await ${selectWord(3)}.${selectWord(7)}("${selectWord(11)}", { limit: ${lineId % 97} })\n`
  }
  return text
}

/** An agent conversation serialised as a chat-completions request, with an initial size of about `byteCount`. */
export class SyntheticConversation {
  readonly id = `conversation-${++sequenceNumber}`
  readonly #chunks: Buffer[]
  readonly #suffix: Buffer
  readonly #stepLength: number

  constructor(byteCount: number, stream: boolean) {
    const messages = [
      { role: 'system', content: 'You are a coding agent. Use the tools to finish the task.' },
      {
        role: 'user',
        content: `Rename the ${WORDS[sequenceNumber % WORDS.length]} module of package ${sequenceNumber.toString(36)}.`,
      },
    ]
    this.#chunks = [Buffer.from(`{"model":"auto","messages":${JSON.stringify(messages).slice(0, -1)}`)]
    this.#suffix = Buffer.from(`],"tools":${JSON.stringify(TOOLS)},"stream":${stream}}`)
    this.#stepLength = Math.min(3000, byteCount / 100)
    for (let length = this.serializeBody().length; length < byteCount;) length += this.appendToolStep()
  }

  /** Appends a tool call and its result. Returns the number of bytes added. */
  appendToolStep(): number {
    const id = `call_${(++sequenceNumber).toString(36)}`
    const name = TOOLS[this.#chunks.length % TOOLS.length]?.function.name
    const input = name === 'bash' ? { command: `cat src/${id}.ts` } : { path: `src/${id}.ts` }
    const call = { id, type: 'function', function: { name, arguments: JSON.stringify(input) } }
    const step = [
      { role: 'assistant', content: null, tool_calls: [call] },
      { role: 'tool', tool_call_id: id, content: generateCode(this.#stepLength) },
    ]
    const chunk = Buffer.from(`,${JSON.stringify(step).slice(1, -1)}`)
    this.#chunks.push(chunk)
    return chunk.length
  }

  serializeBody(): Buffer {
    return Buffer.concat([...this.#chunks, this.#suffix])
  }
}
