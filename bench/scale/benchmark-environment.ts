import { execFile } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { stringify } from 'yaml'
import { type App, createApp } from '../../src/main/app.ts'
import { type DataPaths, resolveDataPaths } from '../../src/main/platform/data-paths.ts'
import { createDataDirectory } from '../../src/main/store/data-directory.ts'
import { openStore, type Store } from '../../src/main/store/store.ts'
import type { AttachmentRef } from '../../src/shared/chat/conversation.ts'
import { type ScriptedServer, startScriptedServer } from '../../test/support/scripted-server.ts'

const CLI_PATH = resolve(import.meta.dirname, '../..', process.env.TURNOUT_TEST_OUT ?? 'out', 'main/cli.js')
/** Large enough to prevent context overflow and compaction, unless a scenario overrides it. */
const CONTEXT_WINDOW = 10_000_000

export interface ScaleScenario {
  /** `#` is a placeholder for the size. */
  description: string
  baseSize: number
  /** Returns the operation to measure. The operation must throw if its result is incorrect. */
  prepareOperation(environment: BenchmarkEnvironment, size: number): Promise<() => unknown> | (() => unknown)
}

export const generateArray = <Item>(length: number, createItem: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => createItem(index))

/** An isolated data directory, workspace and scripted model server for one measurement. */
export class BenchmarkEnvironment {
  readonly server: ScriptedServer
  readonly directory = realpathSync(mkdtempSync(join(tmpdir(), 'turnout-scale-')))
  readonly dataPaths: DataPaths = resolveDataPaths({ TURNOUT_HOME: join(this.directory, 'home') })
  #app: App | undefined

  static async open(): Promise<BenchmarkEnvironment> {
    return new BenchmarkEnvironment(await startScriptedServer({ kind: 'openai' }))
  }

  constructor(server: ScriptedServer) {
    this.server = server
    createDataDirectory(this.dataPaths)
    this.writeSettings({})
  }

  get hasApp(): boolean {
    return this.#app !== undefined
  }

  writeSettings(overrides: object, contextWindow = CONTEXT_WINDOW): void {
    this.server.models = ['small', 'large'].map((name) => ({ name, window: contextWindow }))
    const endpoints = { lab: { kind: 'openai', url: this.server.url, zone: 'device' } }
    const tiers = { efficient: { models: ['lab/small'] }, capable: { models: ['lab/large'] } }
    writeFileSync(this.dataPaths.settings, stringify({ endpoints, tiers, ...overrides }))
  }

  writeFile(name: string, content: string | Buffer): string {
    const path = join(this.directory, name)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, content)
    return path
  }

  /** Runs `operation` on a temporary store connection. Call before the app or CLI opens the database. */
  seedStore<Result>(operation: (store: Store) => Result): Result {
    const store = openStore(this.dataPaths.database)
    try {
      return operation(store)
    } finally {
      store.database.close()
    }
  }

  async runCli(...args: string[]): Promise<string> {
    const options = {
      cwd: this.directory,
      env: { ...process.env, TURNOUT_HOME: this.dataPaths.directory },
      maxBuffer: Infinity,
    }
    return (await promisify(execFile)(process.execPath, [CLI_PATH, ...args], options)).stdout
  }

  /** Lazily creates the app, loads the classifier and runs one warm-up turn. All tool calls are auto-approved. */
  async getApp(): Promise<App> {
    if (this.#app) return this.#app
    const app = createApp(this.dataPaths, { info() {}, warn: console.warn })
    this.#app = app
    app.prompts.requestApproval = async () => ({ granted: true })
    await app.classifier.prepareRoles(app.settings.current.roles)
    await this.sendMessage(app.store.conversations.create().id, 'Hello')
    return app
  }

  async sendMessage(conversationId: string, text: string, attachments: AttachmentRef[] = []): Promise<void> {
    const { error } = await (await this.getApp()).chat.sendMessage(conversationId, text, {}, attachments)
    if (error) throw new Error(error)
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#app?.close()
    await this.server.close()
    rmSync(this.directory, { recursive: true })
  }
}
