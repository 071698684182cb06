const TOKEN_TTL_MS = 60_000

interface TokenEntry<Value> {
  conversationId: string
  value: Value
}

/** Stores single-use tokens, at most one per conversation. */
export class SingleUseTokenStore<Value> {
  readonly #entries = new Map<string, TokenEntry<Value> & { isRedeemed: boolean; timer: NodeJS.Timeout }>()

  issueToken(conversationId: string, value: Value): string {
    this.revokeTokens(conversationId)
    const token = crypto.randomUUID()
    const timer = setTimeout(() => this.#entries.delete(token), TOKEN_TTL_MS).unref()
    this.#entries.set(token, { conversationId, value, isRedeemed: false, timer })
    return token
  }

  revokeTokens(conversationId: string): void {
    for (const [token, entry] of this.#entries) {
      if (entry.conversationId !== conversationId) continue
      clearTimeout(entry.timer)
      this.#entries.delete(token)
    }
  }

  redeemToken(token: string): TokenEntry<Value> | 'token_spent' | 'token_expired' {
    const entry = this.#entries.get(token)
    if (!entry) return 'token_expired'
    if (entry.isRedeemed) return 'token_spent'
    entry.isRedeemed = true
    return entry
  }
}
