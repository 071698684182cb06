import { LRUCache } from 'lru-cache'
import { isExchangePending, type SideExchange, type SidePanelView } from '../../../shared/chat/side-questions.ts'
import { Emitter } from '../../../shared/util/emitter.ts'

const MAX_PANELS = 50
const MAX_EXCHANGES = 20
/** Each change event contains the full panel view, so streaming updates are throttled to this interval. */
const EMIT_THROTTLE_MS = 50

interface SidePanelEntry {
  view: SidePanelView
  abortController: AbortController
  emitTimer?: NodeJS.Timeout
}

export interface ActiveSideExchange {
  exchange: Readonly<SideExchange>
  previousExchanges: readonly SideExchange[]
  /** Aborted when the user stops the side question. */
  signal: AbortSignal
  updateExchange(changes: Partial<SideExchange>): void
}

/** Stores each conversation's side panel in the main process, so the state survives a renderer reload. */
export class SidePanelStore {
  readonly changes = new Emitter<SidePanelView>()
  readonly #panels = new LRUCache<string, SidePanelEntry>({ max: MAX_PANELS })

  getView(conversationId: string): SidePanelView {
    return (
      structuredClone(this.#panels.get(conversationId)?.view) ?? {
        conversation: conversationId,
        open: false,
        exchanges: [],
      }
    )
  }

  addExchange(conversationId: string, question: string): ActiveSideExchange {
    const panel = this.#panels.get(conversationId) ?? {
      view: this.getView(conversationId),
      abortController: new AbortController(),
    }
    this.#panels.set(conversationId, panel)
    const exchange: SideExchange = {
      id: crypto.randomUUID(),
      question,
      text: '',
      status: 'waiting',
      error: null,
      isQueuedBehindReply: false,
      digest: false,
      served: null,
      usage: null,
      firstTokenMs: null,
    }
    const previousExchanges = panel.view.exchanges.slice(1 - MAX_EXCHANGES)
    panel.view = { conversation: conversationId, open: true, exchanges: [...previousExchanges, exchange] }
    this.#emitView(panel)
    const updateExchange = (changes: Partial<SideExchange>): void => {
      const previousStatus = exchange.status
      Object.assign(exchange, changes)
      if (exchange.status === previousStatus && isExchangePending(exchange))
        panel.emitTimer ??= setTimeout(() => this.#emitView(panel), EMIT_THROTTLE_MS)
      else this.#emitView(panel)
    }
    return { exchange, previousExchanges, signal: panel.abortController.signal, updateExchange }
  }

  stop(conversationId: string): void {
    const panel = this.#panels.get(conversationId)
    if (!panel) return
    panel.abortController.abort()
    panel.abortController = new AbortController()
  }

  dismissPanel(conversationId: string): void {
    const panel = this.#panels.get(conversationId)
    if (!panel) return
    this.stop(conversationId)
    panel.view.open = false
    this.#emitView(panel)
  }

  #emitView(panel: SidePanelEntry): void {
    clearTimeout(panel.emitTimer)
    delete panel.emitTimer
    this.changes.emit(structuredClone(panel.view))
  }
}
