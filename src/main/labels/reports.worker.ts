import { workerData } from 'node:worker_threads'
import type { AnalyticsSummary, Pricing } from '../../shared/labels/analytics.ts'
import type { LabelFilter } from '../../shared/labels/label-filter.ts'
import type { LabelPage } from '../../shared/labels/labels.ts'
import { serveWorker } from '../platform/workers/serve-worker.ts'
import { Database } from '../store/database.ts'
import { LabelBlockCache } from './analytics/label-block-cache.ts'
import { getLabelPage, type LabelPageQuery } from './analytics/label-page.ts'
import { summarizeLabels } from './analytics/summary.ts'

const blockCache = new LabelBlockCache(new Database(workerData as string))

const workerFunctions = {
  getSummary: (filter: LabelFilter, pricing: Pricing): AnalyticsSummary => summarizeLabels(blockCache, filter, pricing),
  getPage: (query: LabelPageQuery): LabelPage => getLabelPage(blockCache, query),
  /** Runs one summary, which packs and loads every block and triggers JIT compilation of the aggregation loop. */
  warmCache: (): void =>
    void summarizeLabels(blockCache, {}, { prices: {}, primaryModels: { efficient: null, capable: null } }),
}
export type ReportWorkerFunctions = typeof workerFunctions

serveWorker(workerFunctions)
