import { copyFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { createOllamaClient } from '../../../../src/main/endpoints/providers/ollama/client.ts'
import { fetchModel } from '../../../../src/main/model-setup/fetch-model.ts'
import { detectChatFormat } from '../../../../src/main/model-setup/ollama/chat-format.ts'
import { downloadModelFiles, selectModelFiles } from '../../../../src/main/model-setup/ollama/model-files.ts'
import { startOllama, type TestOllama } from '../../../support/ollama.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

test('selects the default or requested GGUF quantisation, plus its projector', () => {
  const paths = ['m-F16.gguf', 'mmproj-Q4_K_M.gguf', 'm-Q4_K_M.gguf', 'm-Q8_0.gguf', 'README.md']
  expect(selectModelFiles('it', paths)).toEqual(['m-Q4_K_M.gguf', 'mmproj-Q4_K_M.gguf'])
  expect(selectModelFiles('it', paths, 'q8_0')).toEqual(['m-Q8_0.gguf', 'mmproj-Q4_K_M.gguf'])
  expect(() => selectModelFiles('it', paths, 'Q2_K')).toThrow(/no GGUF file that matches Q2_K/)
})

test.each([
  [['README.md'], /contains no model/],
  [['model.safetensors', 'tokenizer.json'], /lacks config.json/],
  [['model-00001-of-00002.safetensors', 'config.json', 'tokenizer.json'], /only 1 of the model's 2/],
  [['m-00001-of-00002.gguf', 'm-00002-of-00002.gguf'], /split into parts/],
])('rejects %j with a specific error', (paths, expectedError) => {
  expect(() => selectModelFiles('it', paths)).toThrow(expectedError)
})

describe('with a real Ollama server', { tags: ['models'], timeout: 600_000 }, () => {
  const repo = 'HuggingFaceTB/SmolLM2-135M-Instruct'
  const signal = new AbortController().signal
  let ollama: TestOllama
  let importedName: string
  const createFetchContext = () => ({ url: ollama.url, signal, headers: {}, onProgress() {} })
  const createClient = () => createOllamaClient(createFetchContext())
  const listModelNames = async () => (await createClient().list()).models.map(({ name }) => name).sort()

  beforeAll(async () => {
    ollama = await startOllama()
    importedName = await fetchModel({ kind: 'hub', name: `https://huggingface.co/${repo}` }, createFetchContext())
  })
  afterAll(() => ollama.stop())

  /** Copies the model files to a temporary directory and replaces the chat template with `template`. */
  async function copyModelWithTemplate(template: string | null) {
    const source = await downloadModelFiles(repo, createFetchContext())
    const directory = createTempDirectory()
    for (const file of source.files) copyFileSync(join(source.directory, file), join(directory, file))
    writeFileSync(join(directory, 'tokenizer_config.json'), JSON.stringify({ chat_template: template }))
    return directory
  }

  async function renderPrompt(model: string, overrides = {}) {
    const body = {
      model,
      messages: [{ role: 'user', content: 'Hi' }],
      stream: false,
      _debug_render_only: true,
      ...overrides,
    }
    const response = await fetch(`${ollama.url}/api/chat`, { method: 'POST', body: JSON.stringify(body) })
    const result = (await response.json()) as { _debug_info?: { rendered_template: string }; error?: string }
    return result._debug_info?.rendered_template ?? result.error
  }

  test('imports a repository with the matching chat template', async () => {
    expect(importedName).toBe('smollm2-135m-instruct:latest')
    expect(await renderPrompt(importedName)).toBe('<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n')
    const messages = [{ role: 'user', content: 'What is the capital of France?' }]
    const reply = await createClient().chat({
      model: importedName,
      messages,
      options: { temperature: 0, num_predict: 20 },
    })
    expect(reply.message.content).toContain('Paris')
  })

  test('imports a GGUF file without overwriting a model of the same name', async () => {
    const { modelfile } = await createClient().show({ model: importedName })
    const file = join(createTempDirectory(), 'SmolLM2 135M Instruct.gguf')
    copyFileSync(modelfile.match(/^FROM (.*)$/m)?.[1] ?? '', file)
    const model = await fetchModel({ kind: 'folder', name: `"${file}"` }, createFetchContext())
    expect(model).toBe('smollm2-135m-instruct-2:latest')
    expect(await renderPrompt(model)).toContain('<|im_start|>user\nHi')
  })

  test('importing a directory whose template supports tools sets the `tools` capability', async () => {
    const model = await fetchModel(
      { kind: 'folder', name: await copyModelWithTemplate('<|im_start|><tool_call>') },
      createFetchContext(),
    )
    expect((await createClient().show({ model })).capabilities).toContain('tools')
  })

  test.each([
    [null, /has no chat template/],
    ['{{ a format that nobody has seen }}', /chat format is not supported/],
  ])('rejects the template %j and creates no model', async (template, expectedError) => {
    const namesBefore = await listModelNames()
    await expect(
      fetchModel({ kind: 'folder', name: await copyModelWithTemplate(template) }, createFetchContext()),
    ).rejects.toThrow(expectedError)
    expect(await listModelNames()).toEqual(namesBefore)
  })

  test.each([
    [
      '<|start_header_id|> tool_calls',
      /"name":"read".*user<\|end_header_id\|>\n\nHi.*\{"name": "read", "parameters": \{"path":"a"\}\}.*ipython/s,
    ],
    ['<|im_start|><tool_call>', /<tools>.*<tool_call>.*<tool_response>/s],
    ['<|im_start|><tool_call> enable_thinking', /<tools>.*<think>\n$/s],
    ['<|im_start|><function=', /<function=read>/],
    ['<|im_start|><function= <think>', /<function=read>/],
    ['<|turn>', /<\|turn>user\nHi/],
  ])('the format detected for %j renders a tool call and its result', async (jinja, expectedPrompt) => {
    await createClient().create({ model: 'formatted', from: importedName, ...detectChatFormat(jinja) })
    const tools = [{ type: 'function', function: { name: 'read', parameters: { type: 'object', properties: {} } } }]
    const messages = [
      { role: 'user', content: 'Hi' },
      { role: 'assistant', content: '', tool_calls: [{ function: { name: 'read', arguments: { path: 'a' } } }] },
      { role: 'tool', content: 'text', tool_name: 'read' },
    ]
    expect(await renderPrompt('formatted', { tools, messages })).toMatch(expectedPrompt)
  })

  test('the Gemma format uses the role names `user` and `model`', async () => {
    await createClient().create({ model: 'formatted', from: importedName, ...detectChatFormat('<start_of_turn>') })
    expect(await renderPrompt('formatted')).toBe('<start_of_turn>user\nHi<end_of_turn>\n<start_of_turn>model\n')
  })
})
