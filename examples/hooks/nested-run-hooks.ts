// Shows two run hooks, the first wrapped around the second.
// What they print appears on the Hooks page.

export default (turnout: Turnout): void => {
  turnout.runHook(async (ctx, config, original) => {
    console.log(`outer: ${ctx.agent_name} begins`)
    const output = await original(config)
    console.log(`outer: ${output.usage.prompt_tokens} tokens in, ${output.usage.completion_tokens} out`)
    return output
  })

  turnout.runHook(async (ctx, config, original) => {
    console.log(`inner: asking ${ctx.model_name}`)
    const output = await original(config)
    console.log(`inner: ${output.reason}`)
    return output
  })
}
