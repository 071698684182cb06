/** Helpers for tests of what a model is sent. */
import type { ScriptedRequest } from './scripted-server.ts'

export const isSummaryRequest = (request: ScriptedRequest) =>
  request.messages[0].content.startsWith('You write hand-over notes')

/** Returns the verbatim content of all messages in `request`, including app notes. */
export const getWireText = (request: ScriptedRequest) => request.body.messages.map(({ content }) => content).join('\n')

export const createModels = (smallWindow: number, largeWindow = smallWindow) => [
  { name: 'small', window: smallWindow },
  { name: 'large', window: largeWindow },
]
