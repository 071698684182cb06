import type { Finding } from '../../shared/privacy/findings.ts'
import type { PrivacyDecision, PrivacyPolicy } from '../privacy/privacy-policy.ts'
import type { SettingsFile } from '../settings/settings-file.ts'
import type { Call } from './types.ts'

/** Applies the privacy policy to one call: scans it once, and rereads its zone limit for each candidate. */
export class CallPrivacy {
  readonly #call: Call
  readonly #policy: PrivacyPolicy
  readonly #settings: Pick<SettingsFile, 'current'>
  #scan: { patterns: readonly string[]; findings: readonly Finding[] } | undefined
  #lastDecision: PrivacyDecision | undefined

  constructor(call: Call, policy: PrivacyPolicy, settings: Pick<SettingsFile, 'current'>) {
    this.#call = call
    this.#policy = policy
    this.#settings = settings
  }

  get lastDecision(): PrivacyDecision | undefined {
    return this.#lastDecision
  }

  /**
   * Returns the current decision, which the user may restrict while the call waits. Only the first invocation scans the
   * call and stores its findings, unless `privacy.patterns` has changed since.
   */
  storeFindingsAndEvaluate(): PrivacyDecision {
    const { patterns } = this.#settings.current.privacy
    if (this.#scan?.patterns !== patterns)
      this.#scan = { patterns, findings: this.#policy.scanAndStoreFindings(this.#call) }
    this.#lastDecision = this.#policy.evaluateRequest({ ...this.#call, findings: this.#scan.findings })
    return this.#lastDecision
  }
}
