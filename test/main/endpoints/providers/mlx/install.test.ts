import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { canRunMlx, installMlx } from '../../../../../src/main/endpoints/providers/mlx/install.ts'
import { createTempDirectory } from '../../../../support/temp-directory.ts'

const NO_INSTALLERS = { uv: null, python: null, micromamba: null }

function writeShellScript(script) {
  const path = join(createTempDirectory(), 'installer')
  writeFileSync(path, `#!/bin/sh\n${script}`, { mode: 0o755 })
  return path
}

/** Creates a fake Python whose virtual environments contain an `mlx_lm.server` that runs `serverScript`. */
const createFakePython = (serverScript) =>
  writeShellScript(
    `mkdir -p "$3/bin"; cp "${writeShellScript('')}" "$3/bin/python"; cp "${writeShellScript(serverScript)}" "$3/bin/mlx_lm.server"`,
  )

describe.skipIf(!canRunMlx())('installMlx', () => {
  test('falls back to the next installer, and reuses an existing installation', async () => {
    const directory = createTempDirectory()
    const server = await installMlx({
      directory,
      installers: { ...NO_INSTALLERS, uv: writeShellScript('exit 1'), python: createFakePython('') },
    })
    expect(server).toMatch(/bin\/mlx_lm\.server$/)
    expect(await installMlx({ directory, installers: NO_INSTALLERS })).toBe(server)
  })

  test('deletes an installation that fails to run, and reports its error', async () => {
    const directory = createTempDirectory()
    const installers = { ...NO_INSTALLERS, python: createFakePython('echo "ImportError: libmlx.so" >&2; exit 1') }
    await expect(installMlx({ directory, installers })).rejects.toThrow(/libmlx\.so/)
    expect(readdirSync(directory)).toEqual([])
  })

  test('lists the prerequisites when no installer is available', async () => {
    await expect(installMlx({ directory: createTempDirectory(), installers: NO_INSTALLERS })).rejects.toThrow(
      /Python 3\.10 or later/,
    )
  })
})
