import { readdir, readFile, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'

/** Metadata read from a model's configuration and tokenizer files. */
export interface MlxModelMetadata {
  maxWindow: number | undefined
  template: string
  tools: boolean
  quantisation: string | undefined
  sampling: { temperature?: number; top_p?: number; top_k?: number }
}

/** Tool call formats that mlx-lm can parse. It returns any other format as plain text. */
const TOOL_CALL_MARKERS =
  /<tool_call>(?:\\n|\n)<function=|<minimax:tool_call>|<\|tool_call(?:>|_start|s_section)|<start_function_call>|<longcat_tool_call>|<arg_key>|<\|tool_list_start\|>|\[TOOL_CALLS\]|<param name="|<atem:function_calls>/

function supportsToolCalls(template: string): boolean {
  return TOOL_CALL_MARKERS.test(template) || (template.includes('<tool_call>') && template.includes('tool_call.name'))
}

const optionalNumberSchema = z.number().nonnegative().optional().catch(undefined)
const contextLimitsSchema = z.object({
  max_position_embeddings: optionalNumberSchema,
  n_positions: optionalNumberSchema,
  max_seq_len: optionalNumberSchema,
})
const configSchema = contextLimitsSchema.extend({
  architectures: z.array(z.string()).nullish(),
  text_config: contextLimitsSchema.nullish(),
  quantization: z.object({ bits: optionalNumberSchema }).nullish(),
  /** Must be unset: it references a Python file that loading the model would execute. */
  model_file: z.null().optional(),
})
const tokenizerSchema = z.object({
  chat_template: z.union([z.string(), z.array(z.object({ name: z.string(), template: z.string() }))]).nullish(),
  tool_parser_type: z.string().nullish(),
})
const samplingSchema = z.object({
  temperature: optionalNumberSchema,
  top_p: optionalNumberSchema,
  top_k: optionalNumberSchema,
})

async function readJson<Value>(directory: string, file: string, schema: z.ZodType<Value>): Promise<Value | null> {
  return readFile(join(directory, file), 'utf8')
    .then((text) => schema.parse(JSON.parse(text)))
    .catch(() => null)
}

/** Returns null if `directory` does not contain a chat model's metadata. Does not require the weights. */
export async function readModelMetadata(directory: string): Promise<MlxModelMetadata | null> {
  const config = await readJson(directory, 'config.json', configSchema)
  const isGenerative = config?.architectures?.some((name) => /CausalLM|ConditionalGeneration|LMHead/.test(name)) ?? true
  if (!config || !isGenerative) return null
  const tokenizer = await readJson(directory, 'tokenizer_config.json', tokenizerSchema)
  const inlineTemplate = tokenizer?.chat_template
  const template = await readFile(join(directory, 'chat_template.jinja'), 'utf8').catch(() =>
    Array.isArray(inlineTemplate) ? inlineTemplate.find(({ name }) => name === 'default')?.template : inlineTemplate,
  )
  if (!tokenizer || !template) return null
  const textConfig = { ...config, ...config.text_config }
  return {
    maxWindow: textConfig.max_position_embeddings || textConfig.n_positions || textConfig.max_seq_len,
    template,
    tools: Boolean(tokenizer.tool_parser_type) || supportsToolCalls(template),
    quantisation: config.quantization?.bits ? `${config.quantization.bits}-bit` : undefined,
    sampling: (await readJson(directory, 'generation_config.json', samplingSchema)) ?? {},
  }
}

export function isWeightsFile(path: string): boolean {
  return /^model[^/]*\.safetensors$/.test(path)
}

/** Derives the shard count from the file names, because converted models often keep the original model's index file. */
export function isCompleteSnapshot(paths: string[]): boolean {
  const weights = paths.filter(isWeightsFile)
  const shardCount = Math.max(1, ...weights.map((name) => Number(/-of-(\d+)\./.exec(name)?.[1] ?? 1)))
  return weights.length >= shardCount && paths.includes('config.json') && paths.includes('tokenizer.json')
}

/** Returns the total size of the weight files in bytes, or null if the snapshot is incomplete. */
export async function measureWeightBytes(directory: string): Promise<number | null> {
  const names = await readdir(directory).catch((): string[] => [])
  const stats = await Promise.all(names.map((name) => stat(join(directory, name)).catch(() => null)))
  if (!isCompleteSnapshot(names.filter((_, index) => stats[index]))) return null
  return names.reduce((sum, name, index) => sum + (isWeightsFile(name) ? (stats[index]?.size ?? 0) : 0), 0)
}
