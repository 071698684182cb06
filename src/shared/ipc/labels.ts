import { z } from 'zod'
import { type AnalyticsSummary, sliceSchema } from '../labels/analytics.ts'
import { labelFilterSchema } from '../labels/label-filter.ts'
import type { Label, LabelPage } from '../labels/labels.ts'
import { defineRequest } from './define-request.ts'

export const labelRequests = {
  'labels.getSummary': defineRequest(labelFilterSchema).withResponse<AnalyticsSummary>(),
  'labels.getPage': defineRequest(
    z.strictObject({
      filter: labelFilterSchema,
      slice: sliceSchema,
      before: z.int().optional(),
      limit: z.int().min(1).max(500),
    }),
  ).withResponse<LabelPage>(),
  'labels.listByTurn': defineRequest(z.strictObject({ turnId: z.string() })).withResponse<Label[]>(),
  /** Returns a value that changes on every database write, from any process. */
  'labels.getRevision': defineRequest(z.undefined()).withResponse<string>(),
}
