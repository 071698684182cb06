// Lets the model change a file only after reading it in the same run.
// New files may be created. Commands are not covered.

import { existsSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'

export default (turnout: Turnout): void => {
  /** For each run, the real paths of the files whose content the model knows. */
  const known = new Map<string, Set<string>>()

  turnout.toolHook(async (ctx, args, original) => {
    const changes = ctx.tool_name === 'write' || ctx.tool_name === 'edit'
    if (!ctx.workspace || !(changes || ctx.tool_name === 'read')) return original(args)

    const paths = known.get(ctx.run_id) ?? new Set()
    known.set(ctx.run_id, paths)
    const path = resolve(ctx.workspace, String(args.path).replace(/^~(?=[/\\])/, homedir()))
    if (changes && existsSync(path) && !paths.has(realpathSync.native(path))) {
      return `Nothing was changed. Read ${args.path} first, then try again.`
    }

    const result = await original(args)
    if (result.outcome === 'ok' && result.path) paths.add(result.path)
    return result
  })

  turnout.on('on_run_end', (ctx) => known.delete(ctx.run_id))
}
