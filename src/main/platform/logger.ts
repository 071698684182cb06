/** Callers must never log message text or secrets. */
export interface Logger {
  info(message: string): void
  warn(message: string): void
}
