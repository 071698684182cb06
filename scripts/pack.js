/** Adjusts node_modules for `npm pack` and for an install from a git URL. */
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { projectRoot } from './setup/locate.js'

const ONNX = join(projectRoot, 'node_modules', 'onnxruntime-node')

/** True if npm is about to pack its temporary clone. `_PACOTE_NO_PREPARE_` marks the nested install before that. */
export function isGitInstall() {
  return /[/\\]tmp[/\\]git-clone[^/\\]+[/\\]$/.test(projectRoot) && !process.env._PACOTE_NO_PREPARE_
}

export function prepareForPacking() {
  removeOnnxInstallScript()
  if (!isGitInstall()) return
  removeOtherPlatformBinaries()
  if (process.env.npm_config_global === 'true') unlinkClone()
}

/** ONNX Runtime's install script downloads CUDA files that Turnout never uses, so it is bundled without the script. */
function removeOnnxInstallScript() {
  const file = join(ONNX, 'package.json')
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(file, 'utf8'))
  writeFileSync(file, JSON.stringify(manifest, null, 2))
}

function removeOtherPlatformBinaries() {
  const removeAllExcept = (directory, retainedName) => {
    for (const name of readdirSync(directory))
      if (name !== retainedName) rmSync(join(directory, name), { recursive: true })
  }
  for (const version of readdirSync(join(ONNX, 'bin'))) removeAllExcept(join(ONNX, 'bin', version), process.platform)
}

/**
 * npm's nested install inherits `-g`, and so puts a link to the clone where the package belongs. The package would be
 * unpacked through that link and then deleted with the clone.
 */
function unlinkClone() {
  const lib = process.platform === 'win32' ? '' : 'lib'
  const target = join(process.env.npm_config_global_prefix, lib, 'node_modules', 'turnout')
  if (!existsSync(target) || realpathSync(target) !== realpathSync(projectRoot)) return
  unlinkSync(target)
  mkdirSync(target)
}
