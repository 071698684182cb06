import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Template } from '@huggingface/jinja'
import { Tokenizer } from '@huggingface/tokenizers'
import { serveWorker } from '../../../platform/workers/serve-worker.ts'
import type { TemplatePrompt, TokenCounterFunctions } from './token-counter.ts'

const tokenizers = new Map<string, Tokenizer>()

function renderPrompt({ template, ...values }: TemplatePrompt): string {
  try {
    return new Template(template).render({
      ...values,
      add_generation_prompt: true,
      bos_token: '<s>',
      eos_token: '</s>',
    })
  } catch {
    // `@huggingface/jinja` supports fewer templates than Python. Fall back to `template` plus `values`, which
    // overestimates the token count.
    return template + JSON.stringify(values)
  }
}

function loadTokenizer(directory: string): Tokenizer {
  const readJsonFile = (file: string): object => JSON.parse(readFileSync(join(directory, file), 'utf8'))
  return new Tokenizer(readJsonFile('tokenizer.json'), readJsonFile('tokenizer_config.json'))
}

function countTokens(directory: string, prompt: TemplatePrompt): number {
  return tokenizers.getOrInsertComputed(directory, loadTokenizer).encode(renderPrompt(prompt)).ids.length
}

serveWorker({ countTokens } satisfies TokenCounterFunctions)
