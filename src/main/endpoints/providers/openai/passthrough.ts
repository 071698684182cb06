/** A gateway client's OpenAI chat request, to be forwarded without conversion. */
export interface PassthroughRequest {
  stream: boolean
  streamOptions: Record<string, unknown> | undefined
  /** The field in which the client set its output token limit. */
  maxTokensKey: 'max_tokens' | 'max_completion_tokens'
  /** Returns the original body with `fields` replaced. A field whose value is undefined is omitted. */
  encodeBody(fields: Record<string, unknown>): Buffer
}

/** Unparsed response text: complete server-sent events, or an entire non-streaming body. */
export interface RawResponseChunk {
  type: 'wire'
  text: string
}
