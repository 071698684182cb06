// Prints when each run starts, how it ends and how long it took.

export default (turnout: Turnout): void => {
  const started = new Map<string, number>()

  turnout.on('on_run_start', (ctx) => {
    started.set(ctx.run_id, Date.now())
    console.log(`${ctx.run_id} started`)
  })

  turnout.on('on_run_end', (ctx, reason) => {
    console.log(`${ctx.run_id} ${reason} after ${Date.now() - (started.get(ctx.run_id) ?? Date.now())} ms`)
    started.delete(ctx.run_id)
  })
}
