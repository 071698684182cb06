import { isWithinZone, type Zone } from '../../shared/endpoints/models.ts'
import { type Finding, formatFindingKinds, type PrivacyState } from '../../shared/privacy/findings.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import type { ChatRequest } from '../llm/chat-types.ts'
import type { Logger } from '../platform/logger.ts'
import type { SettingsFile } from '../settings/settings-file.ts'
import { getRequestTexts, SCAN_FAILURE_FINDING, SensitiveDataScanner } from './sensitive-data-scanner.ts'

export type StoredPrivacyState = PrivacyState & { released: ReadonlySet<string> }

/** Persistent findings and privacy state per conversation. */
export interface FindingStore {
  /** Scans the messages that `scanner` has not scanned yet, and stores their findings. */
  scanAndStoreMessages(conversationId: string, scanner: SensitiveDataScanner): void
  /** Returns the stored state, without writing. */
  readPrivacyState(conversationId: string, scanner: SensitiveDataScanner): StoredPrivacyState
  /** Stores `findings` on the conversation's head message. */
  attachFindings(conversationId: string, findings: Finding[]): void
}

export interface PrivacyDecision {
  maxZone: Zone
  /** Whether there is any finding, including released ones. */
  pii: boolean
  /** User-facing reason and remedy when the policy restricts the zone; otherwise null. */
  advice: string | null
}

interface RequestOrigin {
  conversationId: string | null
  /** Only a `reply` joins the conversation's history. */
  purpose?: string
  /** Set for a gateway request, which has no stored conversation. */
  externalCaller?: object
}

interface UnscannedRequest extends RequestOrigin {
  request?: ChatRequest
  /** Precomputed findings of `request`. */
  findings?: readonly Finding[]
}

interface ScannedRequest extends RequestOrigin {
  findings: readonly Finding[]
  /** The caller's own limit, which the policy can only lower. */
  maxZone: Zone
}

function getStoredConversationId({ conversationId, externalCaller }: RequestOrigin): string | null {
  return externalCaller ? null : conversationId
}

/**
 * A reply may paraphrase a system prompt or hook preamble and stays in the history, so the findings of its request must
 * stay too.
 */
function shouldStoreFindings(origin: RequestOrigin): boolean {
  return getStoredConversationId(origin) !== null && origin.purpose === 'reply'
}

function excludeFindings(findings: readonly Finding[], excluded: readonly Finding[]): Finding[] {
  const excludedIds = new Set(excluded.map(({ id }) => id))
  return findings.filter(({ id }) => !excludedIds.has(id))
}

function hasScanFailure(findings: readonly Finding[]): boolean {
  return findings.some(({ kind }) => kind === 'unscreened')
}

const SCAN_FAILURE_DECISION: PrivacyDecision = {
  maxZone: 'device',
  pii: true,
  advice: 'The privacy scan failed, so this text stays on this device. The log has the cause.',
}

/** Determines the maximum zone that a request may be sent to. */
export class PrivacyPolicy {
  readonly #settings: Pick<SettingsFile, 'current'>
  readonly #log: Logger
  readonly #findingStore: FindingStore | undefined
  #patternList: readonly string[] | undefined
  #active = { patterns: '[]', scanner: new SensitiveDataScanner([]) }

  constructor(settings: Pick<SettingsFile, 'current'>, log: Logger, findingStore?: FindingStore) {
    this.#settings = settings
    this.#log = log
    this.#findingStore = findingStore
  }

  /** The scanner for the current `privacy.patterns`. Cached results are invalid once its `version` changes. */
  get scanner(): SensitiveDataScanner {
    const patternList = this.#settings.current.privacy.patterns
    if (patternList === this.#patternList) return this.#active.scanner
    const patterns = JSON.stringify(patternList)
    if (patterns !== this.#active.patterns) this.#active = { patterns, scanner: new SensitiveDataScanner(patternList) }
    this.#patternList = patternList
    return this.#active.scanner
  }

  /**
   * Computes `Call.findings`. Never throws: on error it returns `SCAN_FAILURE_FINDING`, which restricts the text to
   * zone `device`.
   */
  scanTexts(texts: Iterable<string>): Finding[] {
    try {
      return this.scanner.scanTexts(texts)
    } catch (error) {
      this.#logScanFailure(error)
      return [SCAN_FAILURE_FINDING]
    }
  }

  /**
   * Scans the request and the conversation's unscanned messages, writes their findings to the `FindingStore`, and
   * returns the request's findings for `evaluateRequest`. Never throws: on error it returns `SCAN_FAILURE_FINDING`.
   */
  scanAndStoreFindings(outgoing: UnscannedRequest): readonly Finding[] {
    try {
      const { scanner } = this
      const { request } = outgoing
      const findings = outgoing.findings ?? (request ? scanner.scanTexts(getRequestTexts(request)) : [])
      const conversationId = getStoredConversationId(outgoing)
      if (conversationId === null || !this.#findingStore || hasScanFailure(findings)) return findings
      this.#findingStore.scanAndStoreMessages(conversationId, scanner)
      if (findings.length > 0 && shouldStoreFindings(outgoing)) {
        const newFindings = excludeFindings(
          findings,
          this.#findingStore.readPrivacyState(conversationId, scanner).findings,
        )
        if (newFindings.length > 0) this.#findingStore.attachFindings(conversationId, newFindings)
      }
      return findings
    } catch (error) {
      this.#logScanFailure(error)
      return [SCAN_FAILURE_FINDING]
    }
  }

  /**
   * Reads the current limit without scanning or writing, so a stored conversation needs `scanAndStoreFindings` first.
   * Never throws: on error the request is restricted to zone `device`.
   */
  evaluateRequest(outgoing: ScannedRequest): PrivacyDecision {
    try {
      return this.#evaluateRequest(outgoing)
    } catch (error) {
      this.#logScanFailure(error)
      return SCAN_FAILURE_DECISION
    }
  }

  #evaluateRequest(outgoing: ScannedRequest): PrivacyDecision {
    const { maxZone, externalCaller } = outgoing
    if (hasScanFailure(outgoing.findings)) return SCAN_FAILURE_DECISION
    const conversationId = getStoredConversationId(outgoing)
    const state =
      conversationId === null ? undefined : this.#findingStore?.readPrivacyState(conversationId, this.scanner)
    const storedFindings = state?.findings ?? []
    const findings = [...storedFindings, ...excludeFindings(outgoing.findings, storedFindings)]
    const pii = findings.length > 0
    if (state?.deviceOnly) {
      const advice = 'This conversation is device-only. Use a model on this device, or turn that off under Privacy.'
      return { maxZone: 'device', pii, advice }
    }
    const unreleased = findings.filter(({ id }) => !state?.released.has(id))
    const privateZone = this.#settings.current.privacy.max_zone
    if (unreleased.length === 0 || privateZone === 'cloud' || !isWithinZone(privateZone, maxZone))
      return { maxZone, pii, advice: null }
    const isReleasable = shouldStoreFindings(outgoing) || excludeFindings(unreleased, storedFindings).length === 0
    const appRemedy = isReleasable ? 'release it under Privacy at the top of the conversation’s window' : 'leave it out'
    const remedy = externalCaller ? 'start a new session without it' : appRemedy
    const allowedLocation = privateZone === 'device' ? 'on this device' : 'on this device or on campus'
    const advice = `Private text was found (${formatFindingKinds(unreleased)}). Use a model ${allowedLocation}, ${remedy}, or change privacy.max_zone in ${externalCaller ? 'Turnout’s' : 'the'} settings.`
    return { maxZone: privateZone, pii, advice }
  }

  #logScanFailure(error: unknown): void {
    this.#log.warn(`The sensitive data scan failed: ${getErrorMessage(error)}`)
  }
}
