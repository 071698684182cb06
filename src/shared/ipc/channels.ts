export const REQUEST_CHANNEL = 'turnout:request'
export const PUSH_CHANNEL = 'turnout:push'

/** Errors are returned as values, because Electron rewrites the message of an error thrown across IPC. */
export type IpcResponse = { value: unknown } | { error: string }
