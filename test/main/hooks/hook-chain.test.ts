import { setTimeout as sleep } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { collectHookOutput, createHookSource, openTestHooks, RUN_OUTPUT, TOOL_RESULT } from '../../support/hooks.ts'

const createGuardFiles = (code) => ({
  'guard.ts': createHookSource(`turnout.toolHook(async (ctx, args, original) => { ${code} })`),
})
const RUN_EVENT_HANDLERS = `turnout.on('on_run_start', () => console.log('start')); turnout.on('on_run_end', (ctx, reason) => console.log(reason));`
const SHORT_TIMEOUT_SETTINGS = { hooks: { timeout: 1 } }

test('nests hooks in file name order and merges overrides by field', async () => {
  const createWrapperSource = (
    name,
  ) => `export default (t) => t.runHook(async (c, config, original) => (await original({
    ...config, system_prompt: config.system_prompt + '${name}', model_settings_overrides: { temperature: 1 } })).content + '${name}')`
  const { invokeRunHooks } = openTestHooks({ 'b.js': createWrapperSource('B'), 'a.ts': createWrapperSource('A') })
  const runOperation = vi.fn(async () => RUN_OUTPUT)
  expect(await invokeRunHooks(runOperation)).toEqual({ ...RUN_OUTPUT, content: 'replyBA' })
  expect(runOperation.mock.calls).toMatchObject([
    [{ system_prompt: 'AB', model_settings_overrides: { temperature: 1, top_p: 0.5 } }],
  ])
})

test('skips inner hooks, events and the operation when `original` is not called', async () => {
  const { hooks, invokeRunHooks, invokeToolHooks } = openTestHooks({
    'a.ts': createHookSource(`turnout.runHook(() => 'canned'); ${RUN_EVENT_HANDLERS} turnout.toolHook(() => 'no')`),
  })
  const runOperation = vi.fn()
  expect(await invokeRunHooks(runOperation)).toMatchObject({ content: 'canned', reason: 'Completed' })
  expect(await invokeToolHooks({}, runOperation)).toMatchObject({ content: 'no', outcome: 'blocked', hook: 'a.ts' })
  expect(runOperation).not.toHaveBeenCalled()
  expect(await collectHookOutput(hooks)).toEqual([])
})

test('emits `on_run_end` once with the reason and propagates errors unchanged', async () => {
  const { hooks, invokeRunHooks, abortController } = openTestHooks({
    'a.ts': createHookSource(`turnout.runHook((ctx, config, original) => original(config)); ${RUN_EVENT_HANDLERS}`),
  })
  const error = new Error('model failed')
  await invokeRunHooks()
  await expect(invokeRunHooks(() => Promise.reject(error))).rejects.toBe(error)
  await invokeRunHooks(async () => {
    abortController.abort()
    return { ...RUN_OUTPUT, reason: 'Stopped' }
  })
  expect(await collectHookOutput(hooks)).toEqual(['start', 'Completed', 'start', 'Failed', 'start', 'Stopped'])
})

test("rejects with the failed run hook's file name after the operation completes", async () => {
  const { invokeRunHooks } = openTestHooks({
    'a.ts': createHookSource(
      `turnout.runHook((ctx, config, original) => { original(config); throw new Error('oops') })`,
    ),
  })
  const getOutput = vi.fn(() => RUN_OUTPUT)
  await expect(invokeRunHooks(() => sleep(100).then(getOutput))).rejects.toThrow(/a\.ts failed: oops/)
  expect(getOutput).toHaveBeenCalled()
})

test('reports an observer error once and continues the run', async () => {
  const { invokeRunHooks, errors } = openTestHooks({
    'a.ts': createHookSource(`turnout.on('on_run_start', () => { throw 'oops' })`),
  })
  expect([await invokeRunHooks(), await invokeRunHooks()]).toEqual([RUN_OUTPUT, RUN_OUTPUT])
  expect(errors).toEqual([expect.stringMatching(/a\.ts.*oops/)])
})

test('preserves `images`, `truncated` and `issues` in an unmodified result', async () => {
  const images = [{ mediaType: 'image/png', base64: 'AA==' }]
  const result = { ...TOOL_RESULT, outcome: 'error', images, truncated: true, issues: [{ path: 'a', message: 'b' }] }
  expect(
    await openTestHooks(createGuardFiles('return original(args)')).invokeToolHooks({}, async () => result),
  ).toEqual(result)
})

test.each([
  ['throws', 'throw new Error(result.content)'],
  ['returns nothing', ''],
  ['calls original twice', 'return original(args)'],
])('withholds the result when a tool hook %s after the tool runs', async (_, code) => {
  const runOperation = vi.fn(async () => ({ ...TOOL_RESULT, content: 'sesame', diff: 'sesame' }))
  const result = await openTestHooks(createGuardFiles(`const result = await original(args); ${code}`)).invokeToolHooks(
    {},
    runOperation,
  )
  expect(result).toMatchObject({ outcome: 'blocked', hook: 'guard.ts', content: expect.stringContaining('did run') })
  expect(JSON.stringify(result)).not.toContain('sesame')
  expect(runOperation).toHaveBeenCalledOnce()
})

test.each([
  ['loops', 'for (;;) {}'],
  ['hangs', 'await new Promise(() => {})'],
  ['exits', 'process.exit(3)'],
  ['crashes', `setTimeout(() => { throw new Error('x') }); await new Promise(() => {})`],
  ['passes invalid arguments to `original`', 'return original(42)'],
])('blocks only the current call when a tool hook %s', async (_, code) => {
  const { invokeToolHooks } = openTestHooks(
    createGuardFiles(`if (args.bad) { ${code} } return original(args)`),
    SHORT_TIMEOUT_SETTINGS,
  )
  const runOperation = vi.fn()
  expect(await invokeToolHooks({ bad: true }, runOperation)).toMatchObject({ outcome: 'blocked', hook: 'guard.ts' })
  expect(runOperation).not.toHaveBeenCalled()
  expect(await invokeToolHooks()).toEqual(TOOL_RESULT)
})

test('excludes time in `original` from the timeout and isolates a concurrent call from a hung call', async () => {
  const { invokeToolHooks } = openTestHooks(
    createGuardFiles('if (args.bad) await new Promise(() => {}); return original(args)'),
    SHORT_TIMEOUT_SETTINGS,
  )
  const hungCall = invokeToolHooks({ bad: true })
  expect(await invokeToolHooks({}, () => hungCall.then(() => sleep(300, TOOL_RESULT)))).toEqual(TOOL_RESULT)
})

test('aborting the signal cancels the wait for a blocked tool hook', async () => {
  const { hooks, invokeToolHooks, abortController } = openTestHooks(createGuardFiles('for (;;) {}'), {
    hooks: { timeout: 3600 },
  })
  await hooks.getPreRouteHandlers('c')
  setTimeout(() => abortController.abort(), 100)
  expect(await invokeToolHooks()).toMatchObject({ outcome: 'stopped' })
})

test('requires the side question capability and awaits pending questions on close', async () => {
  const source = createHookSource(
    `turnout.on('post_llm_call', async (ctx) => { const a = await ctx.side_question('why'); console.log(a.text ?? a.outcome) })`,
  )
  const { hooks } = openTestHooks(
    { 'a.ts': source, 'b.ts': source },
    { hooks: { files: { 'b.ts': { capabilities: ['llm.side_question'] } } } },
  )
  await hooks.getPreRouteHandlers('c')
  hooks.emit('c', 'post_llm_call', {}, async (prompt, { plugin }) => ({ text: `${prompt} ${plugin}`, outcome: 'ok' }))
  expect(await collectHookOutput(hooks)).toEqual(['refused:not_granted', 'why b'])
})

test('emits both pre and post request events for a failed call', async () => {
  const names = ['pre_api_request', 'post_api_request', 'pre_auxiliary_call', 'post_auxiliary_call']
  const { hooks } = openTestHooks({
    'a.ts': createHookSource(
      `for (const name of ${JSON.stringify(names)}) turnout.on(name, (c) => console.log([name, c.aux_task, c.plugin_id, c.error].join()))`,
    ),
  })
  await hooks.getPreRouteHandlers('c')
  const { send } = hooks.instrumentDispatch({ send: async () => ({ finish: 'failed', error: { message: 'down' } }) })
  await send({
    purpose: 'plugin_side_question:p',
    conversationId: 'c',
    target: { tier: 'capable' },
    request: { messages: [] },
  })
  expect(await collectHookOutput(hooks)).toEqual([
    'pre_auxiliary_call,plugin_side_question,p,',
    'post_auxiliary_call,plugin_side_question,p,down',
  ])
})

test('runs the tool at most once and never reports a failure as `ok` for any three tool hooks', async () => {
  const source = createGuardFiles(`const [action, ...remainingActions] = args.actions
    if (action === 'skip') return 'no'
    if (action === 'throw') throw new Error('x')
    const result = await original({ actions: remainingActions })
    return action === 'twice' ? original(args) : action === 'invalid' ? 42 : result`)['guard.ts']
  const { invokeToolHooks } = openTestHooks({ 'a.ts': source, 'b.ts': source, 'c.ts': source })
  const actionsArbitrary = fc.array(fc.constantFrom('pass', 'skip', 'throw', 'twice', 'invalid'), {
    minLength: 3,
    maxLength: 3,
  })
  const property = fc.asyncProperty(actionsArbitrary, async (actions) => {
    const runOperation = vi.fn(async () => TOOL_RESULT)
    const { outcome } = await invokeToolHooks({ actions }, runOperation)
    expect(runOperation).toHaveBeenCalledTimes(actions.includes('skip') || actions.includes('throw') ? 0 : 1)
    expect(outcome).toBe(actions.every((action) => action === 'pass') ? 'ok' : 'blocked')
  })
  await fc.assert(property, { seed: 3, numRuns: 100 })
})

test('converts a tool result to its `content` in string concatenation', async () => {
  const { invokeToolHooks } = openTestHooks(createGuardFiles(`return 'Seen: ' + (await original(args))`))
  expect(await invokeToolHooks()).toEqual({ ...TOOL_RESULT, content: 'Seen: real' })
})

test('preserves the outcome returned by a hook that replaces the tool', async () => {
  const { invokeToolHooks } = openTestHooks(createGuardFiles(`return { content: 'cached', outcome: 'ok' }`))
  expect(await invokeToolHooks()).toMatchObject({ content: 'cached', outcome: 'ok' })
})
