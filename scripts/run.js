/** Implements every npm script: `node scripts/run.js TASK [ARGS]`. Imports no npm package, so it runs in a fresh clone. */
import './setup/require-node.js'
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { isGitInstall, prepareForPacking } from './pack.js'
import { logStatus, runCommand, runWithInheritedStdio } from './setup/commands.js'
import { ensureElectronInstalled } from './setup/electron.js'
import { ensureDisplayPackagesInstalled, withDisplay } from './setup/linux.js'
import { hasDisplay, projectRoot, sandboxFlags } from './setup/locate.js'
import { ensureDependenciesInstalled } from './setup/npm.js'
import { countPlaywrightResults, countVitestResults, summarizeResults } from './test-summary.js'

const BUILD_STAMP = 'out/.built-from'
const BUILD_INPUTS = [
  'package.json',
  'package-lock.json',
  'tsconfig.base.json',
  'scripts/build.ts',
  'scripts/build-configs.ts',
  'resources/window-icon.png',
]

/** Runs a dependency's executable by its script path, because Windows can't spawn the shims in node_modules/.bin. */
function runPackageBin(packageName, binName, args, env = process.env) {
  const directory = join('node_modules', packageName)
  const { bin } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'))
  return runWithInheritedStdio(process.execPath, [join(directory, bin[binName]), ...args], { env })
}

function hashSources() {
  const hash = createHash('sha256')
  const sourcePaths = readdirSync('src', { recursive: true }).map((path) => join('src', path))
  for (const path of [...BUILD_INPUTS, ...sourcePaths.sort()]) {
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) hash.update(path).update(readFileSync(path))
  }
  return hash.digest('hex')
}

async function buildApp() {
  const sourceHash = hashSources()
  logStatus('Building')
  rmSync(BUILD_STAMP, { force: true })
  await runCommand(process.execPath, ['scripts/build.ts'])
  writeFileSync(BUILD_STAMP, sourceHash)
}

async function buildAppIfStale() {
  if (!existsSync(BUILD_STAMP) || readFileSync(BUILD_STAMP, 'utf8') !== hashSources()) await buildApp()
}

/** Installs Electron and the system packages that it needs. Returns the path of its executable. */
async function ensureWindowRuntime() {
  const electron = await ensureElectronInstalled()
  await ensureDisplayPackagesInstalled(electron)
  return electron
}

function runOnDisplay(command, args) {
  if (!hasDisplay()) logStatus('There is no display, so the window opens on a virtual one. Press Ctrl+C to quit.')
  return withDisplay((env) => runWithInheritedStdio(command, args, { env }))
}

function runVitest(args, reportFile, env) {
  const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${reportFile}`]
  return runPackageBin('vitest', 'vitest', ['run', ...reporters, ...args], { ...process.env, ...env })
}

function runPlaywright(args, reportFile) {
  return withDisplay((env) =>
    runPackageBin('@playwright/test', 'playwright', ['test', '--reporter=list,json', ...args], {
      ...env,
      PLAYWRIGHT_JSON_OUTPUT_FILE: reportFile,
    }),
  )
}

function createVitestSuite(hasModelsTag) {
  return { runTests: runVitest, countResults: (report) => countVitestResults(report, hasModelsTag) }
}

const PLAYWRIGHT = { runTests: runPlaywright, countResults: countPlaywrightResults, needsWindow: true }

/** An empty cache and an invalid URL, so that a test without the `models` tag can neither load nor download a model. */
const OFFLINE_HUB_ENV = { HF_HUB_CACHE: join(projectRoot, '.cache', 'empty-hub'), HF_ENDPOINT: 'offline:' }

const SUITES = {
  unit: { ...createVitestSuite(false), args: ['--tagsFilter=!models', '--maxWorkers=100%'], env: OFFLINE_HUB_ENV },
  models: { ...createVitestSuite(true), args: ['--tagsFilter=models'], needsModels: true },
  window: { ...PLAYWRIGHT, args: [], needsModels: true },
  package: { ...PLAYWRIGHT, args: ['--config=test/package'] },
}

async function runSuites(names, args) {
  if (names.some((name) => SUITES[name].needsWindow)) {
    await ensureWindowRuntime()
    await buildAppIfStale()
  }
  // Installed before the tests start, so that a slow download can't exceed a test's timeout.
  if (names.some((name) => SUITES[name].needsModels))
    await runCommand(process.execPath, ['scripts/install-test-models.ts'])
  const results = []
  for (const name of names) {
    const { runTests, countResults, args: suiteArgs, env } = SUITES[name]
    const reportFile = join(projectRoot, '.cache', 'reports', `${name}.json`)
    rmSync(reportFile, { force: true })
    const code = await runTests([...suiteArgs, ...args], reportFile, env)
    if (code > 128) return code
    const counts = existsSync(reportFile) ? countResults(JSON.parse(readFileSync(reportFile, 'utf8'))) : undefined
    results.push({ name, code, counts })
  }
  const { text, ok } = summarizeResults(results)
  console.log(`\n${text}`)
  return ok ? 0 : 1
}

/** Each task resolves to its exit code, or to undefined for success. */
const TASKS = {
  async setup() {
    await ensureWindowRuntime()
  },
  async start(args) {
    const electron = await ensureWindowRuntime()
    await buildAppIfStale()
    return runOnDisplay(electron, [...sandboxFlags, projectRoot, ...args])
  },
  async dev(args) {
    await ensureWindowRuntime()
    return runOnDisplay(process.execPath, ['scripts/dev.ts', ...args])
  },
  build: buildApp,
  async test(args) {
    if (args.length > 0)
      throw new Error('"npm test" takes no arguments. Use "npm run test:unit -- ARGS" to select tests.')
    return runSuites(['unit', 'models', 'window'], [])
  },
  'test:unit': (args) => runSuites(['unit'], args),
  'test:models': (args) => runSuites(['models'], args),
  'test:e2e': (args) => runSuites(['window'], args),
  'test:package': (args) => runSuites(['package'], args),
  'test:all': () => runSuites(Object.keys(SUITES), []),
  async lint(args) {
    const exitCodes = [
      await runPackageBin('@biomejs/biome', 'biome', ['check', '--error-on-warnings', ...args, '.']),
      await runPackageBin('dependency-cruiser', 'depcruise', ['src', 'test']),
      await runPackageBin('knip', 'knip', ['--treat-config-hints-as-errors']),
    ]
    return Math.max(...exitCodes)
  },
  async typecheck() {
    const mainExitCode = await runPackageBin('typescript', 'tsc', ['-p', '.'])
    return (await runPackageBin('typescript', 'tsc', ['-p', 'src/renderer'])) || mainExitCode
  },
  async prepare() {
    await buildAppIfStale()
    prepareForPacking()
  },
  async package(args) {
    await ensureElectronInstalled()
    if (!args.some((arg) => arg.startsWith('--from'))) await buildAppIfStale()
    return runWithInheritedStdio(process.execPath, ['scripts/package.ts', ...args])
  },
}

try {
  const [name, ...args] = process.argv.slice(2)
  if (!Object.hasOwn(TASKS, name))
    throw new Error(`Unknown task "${name}". Expected one of: ${Object.keys(TASKS).join(', ')}.`)
  // npm also runs `prepare` after a plain install, and twice for a git URL. Only the run that packs needs a build.
  const isPacking = ['pack', 'publish'].includes(process.env.npm_command) || isGitInstall()
  if (name === 'prepare' && !isPacking) process.exit(0)
  process.chdir(projectRoot)
  await ensureDependenciesInstalled()
  process.exitCode = await TASKS[name](args)
} catch (error) {
  logStatus(error.message)
  process.exitCode = 1
}
