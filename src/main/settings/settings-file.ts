import { readFileSync, statSync, unwatchFile, watchFile } from 'node:fs'
import writeFileAtomic from 'write-file-atomic'
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  type Node,
  parseDocument,
  visit,
} from 'yaml'
import { checkByteSize } from '../../shared/chat/limits.ts'
import { type Settings, type SettingsEdit, type SettingsState, settingsSchema } from '../../shared/settings/settings.ts'
import { Emitter } from '../../shared/util/emitter.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'

/** The file is polled because `fs.watch` is unreliable with rename-based saves, symlinks and network file systems. */
const POLL_INTERVAL_MS = 500
/** Sufficient for 10 roles with 500 examples each. */
const MAX_FILE_BYTES = 1_000_000
/** Bounds parse time: resolving each alias scans the document. */
const MAX_ALIASES = 500
const MAX_REPORTED_ERRORS = 20

/** Returns the YAML node of the longest prefix of `path` that exists in `document`. */
function findDeepestNode(document: Document, path: PropertyKey[]): Node | undefined {
  for (let depth = path.length; depth > 0; depth--) {
    const parent = document.getIn(path.slice(0, depth - 1), true)
    const key = path[depth - 1]
    const node = isMap(parent)
      ? parent.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === key)?.key
      : document.getIn(path.slice(0, depth), true)
    if (isNode(node)) return node
  }
  return undefined
}

/**
 * Parses `source` and throws on invalid YAML. `formatLocation` converts a character offset to a file name and line
 * number.
 */
function parseYaml(source: string): { document: Document; formatLocation(offset?: number): string } {
  checkByteSize('settings.yaml', Buffer.byteLength(source), MAX_FILE_BYTES)
  const lineCounter = new LineCounter()
  // `uniqueKeys` takes quadratic time, so duplicate keys are detected in the visitor below.
  const document = parseDocument(source, { lineCounter, prettyErrors: false, uniqueKeys: false })
  const formatLocation = (offset = 0): string => `settings.yaml, line ${lineCounter.linePos(offset).line}`
  const [syntaxError] = document.errors
  if (syntaxError) throw new Error(`${formatLocation(syntaxError.pos[0])}: ${syntaxError.message}`)

  const anchors = new Set<string | undefined>()
  let aliasCount = 0
  visit(document, {
    Alias(_key, { source: name, range }) {
      if (!anchors.has(name))
        throw new Error(`${formatLocation(range?.[0])}: alias *${name} has no preceding anchor &${name}`)
      if (++aliasCount > MAX_ALIASES)
        throw new Error(`${formatLocation(range?.[0])}: the file exceeds the limit of ${MAX_ALIASES} aliases`)
    },
    Value(_key, node) {
      anchors.add(node.anchor)
      if (!isMap(node)) return
      const keys = new Set<unknown>()
      for (const key of node.items.map((pair) => pair.key).filter(isScalar)) {
        if (keys.has(key.value)) throw new Error(`${formatLocation(key.range?.[0])}: duplicate key "${key.value}"`)
        keys.add(key.value)
      }
    },
  })
  return { document, formatLocation }
}

/** Parses and validates `source`. Throws an error that lists the line and key path of each invalid setting. */
export function parseSettings(source: string): Settings {
  const { document, formatLocation } = parseYaml(source)
  const result = settingsSchema.safeParse(document.toJS())
  if (result.success) return result.data
  const validationErrors = result.error.issues.slice(0, MAX_REPORTED_ERRORS).map((issue) => {
    const isUnknownKey = issue.code === 'unrecognized_keys'
    const path = isUnknownKey ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path
    const message = isUnknownKey
      ? 'no such setting'
      : (issue.code === 'invalid_key' && issue.issues[0]?.message) || issue.message
    return `${formatLocation(findDeepestNode(document, path)?.range?.[0])}: ${path.join('.') || 'the file'}: ${message}`
  })
  throw new Error(validationErrors.join('\n'))
}

function applyEdit(document: Document, { path, value }: SettingsEdit): void {
  if (value === undefined) {
    if (document.hasIn(path)) document.deleteIn(path)
    return
  }
  // `setIn` requires collection ancestors, so replace null or scalar ancestors with empty mappings.
  if (!isCollection(document.contents)) document.contents = document.createNode({})
  for (let depth = 1; depth < path.length; depth++) {
    const parent = path.slice(0, depth)
    if (!isCollection(document.getIn(parent, true))) document.setIn(parent, document.createNode({}))
  }
  document.setIn(path, typeof value === 'object' ? document.createNode(value) : value)
}

/** Loads, watches and edits settings.yaml, the single source of settings. */
export class SettingsFile {
  readonly changes = new Emitter<SettingsState>()
  readonly #path: string
  #settings: Settings | null = null
  #validationError: string | null = null
  #source: string | null = null

  constructor(path: string) {
    this.#path = path
    this.reload()
  }

  /**
   * The last valid settings. If the file was never valid, the defaults without endpoints, because the file may have
   * been intended to exclude them.
   */
  get current(): Settings {
    this.#settings ??= parseSettings('endpoints: {}')
    return this.#settings
  }

  get state(): SettingsState {
    return { settings: this.current, path: this.#path, validationError: this.#validationError }
  }

  /** Returns the keys under `section` whose value in the file is a mapping. Schema defaults are not included. */
  getMappingKeys(section: string): Set<string> {
    const entries = this.#readDocument().get(section, true)
    return new Set(
      isMap(entries) ? entries.items.filter(({ value }) => isMap(value)).map(({ key }) => String(key)) : [],
    )
  }

  /** Starts polling the file and reloads it after external changes. */
  watch(): void {
    watchFile(this.#path, { interval: POLL_INTERVAL_MS, persistent: false }, this.reload)
  }

  close(): void {
    unwatchFile(this.#path, this.reload)
  }

  readonly reload = (): void => {
    try {
      const source = this.#readSource()
      if (source === this.#source) return
      this.#source = source
      this.#settings = parseSettings(source)
      this.#validationError = null
    } catch (error) {
      this.#validationError = getErrorMessage(error)
    }
    this.changes.emit(this.state)
  }

  /** Applies `edits` atomically and preserves comments. Throws without writing if the result is invalid. */
  applyEdits(edits: SettingsEdit[]): SettingsState {
    const document = this.#readDocument()
    for (const edit of edits) applyEdit(document, edit)
    const source = document.toString({ lineWidth: 0 })
    parseSettings(source)
    writeFileAtomic.sync(this.#path, source)
    this.reload()
    return this.state
  }

  #readDocument(): Document {
    const source = this.#readSource()
    try {
      return parseYaml(source).document
    } catch (error) {
      this.reload()
      throw new Error(`Fix the file first. ${getErrorMessage(error)}`)
    }
  }

  #readSource(): string {
    try {
      checkByteSize('it', statSync(this.#path).size, MAX_FILE_BYTES)
      // Convert lone CR to LF: the YAML parser does not treat it as a line break, so a leading comment would extend to
      // the end of the file.
      return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(this.#path)).replace(/\r(?!\n)/g, '\n')
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return ''
      this.#source = null
      throw new Error(`Can't read ${this.#path}: ${getErrorMessage(error)}`)
    }
  }
}
