// Logs each command to audit.jsonl, then limits it to five seconds.
// The log is beside this file. The outer hook sees the arguments before the inner one changes them.

import { appendFile } from 'node:fs/promises'

const LOG = new URL('audit.jsonl', import.meta.url)
const LIMIT_MS = 5000

export default (turnout: Turnout): void => {
  turnout.toolHook(async (ctx, args, original) => {
    if (ctx.tool_name === 'bash') {
      const entry = { time: new Date().toISOString(), run_id: ctx.run_id, workspace: ctx.workspace, args }
      await appendFile(LOG, `${JSON.stringify(entry)}\n`)
    }
    return original(args)
  })

  turnout.toolHook((ctx, args, original) => {
    if (ctx.tool_name !== 'bash') return original(args)
    const asked = Number(args.timeout_ms)
    return original({ ...args, timeout_ms: asked > 0 ? Math.min(asked, LIMIT_MS) : LIMIT_MS })
  })
}
