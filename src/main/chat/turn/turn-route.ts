import type { ToolMessage } from '../../../shared/chat/conversation.ts'
import type { NextSignals } from '../../../shared/routing/routing.ts'
import type { Target } from '../../dispatch/types.ts'
import type { RoutingInput } from '../../routing/overrides.ts'
import type { RouteSession } from '../../routing/route-session.ts'
import type { ToolEvent } from '../../routing/signals/types.ts'
import type { Store } from '../../store/store.ts'

/** A turn's route session, whose state is stored under the turn's user message. */
export class TurnRoute {
  readonly session: RouteSession
  readonly input: RoutingInput
  readonly #store: Store
  readonly #userMessageId: string

  constructor(store: Store, userMessageId: string, session: RouteSession, input: RoutingInput) {
    this.session = session
    this.input = input
    this.#store = store
    this.#userMessageId = userMessageId
  }

  predictTarget(): Target {
    return this.session.predictTarget(this.input)
  }

  recordCompaction(): void {
    this.session.recordCompaction()
    this.saveState()
  }

  /** Records the tool results of one reply. Returns the signals for that reply's label. */
  recordToolResults(messages: readonly ToolMessage[]): NextSignals {
    const events = messages.flatMap(({ call, args, text, result }): ToolEvent[] =>
      result
        ? [
            {
              name: call.name,
              arguments: args ? JSON.stringify(args) : call.arguments,
              content: text,
              declared: result,
            },
          ]
        : [],
    )
    const nextSignals = this.session.recordToolResults(events)
    this.saveState()
    return nextSignals
  }

  saveState(): void {
    this.#store.routeStates.save(this.#userMessageId, this.session.state)
  }
}
