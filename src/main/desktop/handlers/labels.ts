import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { labelRequests } from '../../../shared/ipc/labels.ts'
import type { App } from '../../app.ts'
import { getPricing } from '../../labels/analytics/savings.ts'
import { getTurnLabels } from '../../labels/queries.ts'
import { LabelReportClient } from '../../labels/report-client.ts'

export function createLabelHandlers({
  store: { database },
  settings,
  log,
}: App): RequestHandlers<typeof labelRequests> {
  const reports = new LabelReportClient(database)
  reports.startBackgroundPacking(log)
  return {
    'labels.getSummary': (filter) =>
      reports.runQuery((worker) => worker.getSummary(filter, getPricing(settings.state.settings))),
    'labels.getPage': (query) => reports.runQuery((worker) => worker.getPage(query)),
    'labels.listByTurn': ({ turnId }) => getTurnLabels(database, turnId),
    'labels.getRevision': () => `${database.dataVersion}.${database.totalChanges}`,
  }
}
