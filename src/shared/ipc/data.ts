import { z } from 'zod'
import type { ImportSummary } from '../chat/import-summary.ts'
import { defineRequest } from './define-request.ts'

const CONVERSATION_FORMATS = ['markdown', 'json'] as const
export type ConversationFormat = (typeof CONVERSATION_FORMATS)[number]

export interface TransferState {
  /** `progress` is the completed fraction from 0 to 1, or null if the total is unknown. */
  running: { kind: 'backup' | 'restore' | 'import'; progress: number | null } | null
}

const emptyInputSchema = z.undefined()

/** Requests that need a path open a file dialog, and return null if it is cancelled. */
export const dataRequests = {
  'data.getState': defineRequest(emptyInputSchema).withResponse<TransferState>(),
  'data.export': defineRequest(z.strictObject({ id: z.string(), format: z.enum(CONVERSATION_FORMATS) })).withResponse<
    string | null
  >(),
  'data.backUp': defineRequest(emptyInputSchema).withResponse<string | null>(),
  /** Restores a backup and restarts the app. */
  'data.restore': defineRequest(emptyInputSchema).withResponse<null>(),
  'data.import': defineRequest(emptyInputSchema).withResponse<ImportSummary | null>(),
  'data.stopImport': defineRequest(emptyInputSchema).withResponse<void>(),
}

export interface DataPushEvents {
  transfer: TransferState
}
