/**
 * Context window in tokens to assume when the server reports none. It is the smallest size in common use, so a request
 * sized for it does not overflow.
 */
export const DEFAULT_CONTEXT_WINDOW = 4096
