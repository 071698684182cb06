import { z } from 'zod'
import { EXPORT_FORMATS, type ExportCounts, type ExportPreview, type ExportProgress } from '../labels/label-export.ts'
import { labelFilterSchema } from '../labels/label-filter.ts'
import { defineRequest } from './define-request.ts'

const selectionSchema = z.strictObject({ filter: labelFilterSchema, training: z.boolean() })

/** Only one export runs at a time: a new preview or save cancels the pending one, which returns null. */
export const exportRequests = {
  'export.preview': defineRequest(selectionSchema).withResponse<ExportPreview | null>(),
  /** Opens a save dialog. Returns null if it is cancelled. */
  'export.save': defineRequest(selectionSchema.extend({ format: z.enum(EXPORT_FORMATS) })).withResponse<
    (ExportCounts & { path: string }) | null
  >(),
  'export.cancel': defineRequest(z.undefined()).withResponse<void>(),
}

export interface ExportPushEvents {
  export: ExportProgress
}
