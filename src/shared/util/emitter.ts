/** A typed event emitter for a single event. */
export class Emitter<Value> {
  readonly #listeners = new Set<(value: Value) => void>()

  /** Returns a function that unsubscribes `listener`. */
  subscribe(listener: (value: Value) => void): () => void {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  emit(value: Value): void {
    for (const listener of this.#listeners) listener(value)
  }
}
