import type { Zone } from '../endpoints/models.ts'

export const FINDING_NAMES = {
  api_key: 'API key',
  private_key: 'Private key',
  token: 'Access token',
  password: 'Password',
  email: 'E-mail address',
  phone: 'Phone number',
  card: 'Card number',
  iban: 'Bank account',
  national_id: 'National ID',
  pattern: 'Your pattern',
  more: 'More findings',
  unscreened: 'Unscreened text',
}
export type FindingKind = keyof typeof FINDING_NAMES

/** One detected sensitive value. Never contains the value itself. */
export interface Finding {
  /** Digest of the value, identical for every occurrence. */
  id: string
  kind: FindingKind
  preview: string
}

export interface MessageFinding extends Finding {
  message: string
  /** `request` means that the value was in request content outside the conversation, such as a system prompt. */
  source: 'message' | 'request'
  released: boolean
}

/** The state that restricts a conversation's maximum zone. */
export interface PrivacyState {
  deviceOnly: boolean
  /** Findings on the active branch, oldest first. */
  findings: MessageFinding[]
}

export function getConversationMaxZone({ deviceOnly, findings }: PrivacyState, maxZone: Zone): Zone {
  if (deviceOnly) return 'device'
  return findings.some(({ released }) => !released) ? maxZone : 'cloud'
}

export function formatFindingKinds(findings: readonly Finding[]): string {
  return [...new Set(findings.map(({ kind }) => FINDING_NAMES[kind]))].join(', ')
}
