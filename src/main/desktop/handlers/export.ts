import { dialog } from 'electron'
import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { exportRequests } from '../../../shared/ipc/export.ts'
import { FORMAT_NAMES } from '../../../shared/labels/label-export.ts'
import type { LabelFilter } from '../../../shared/labels/label-filter.ts'
import type { App } from '../../app.ts'
import type { ExportSelection } from '../../labels/export/export-job.ts'
import { getTrainingOptions, previewLabels, saveLabels } from '../../labels/export/export-labels.ts'
import { pushToRenderer } from '../ipc.ts'

export function createExportHandlers({ store, settings }: App): RequestHandlers<typeof exportRequests> {
  let abortController = new AbortController()

  const createSelection = ({ filter, training }: { filter: LabelFilter; training: boolean }): ExportSelection => ({
    database: store.database.path,
    filter,
    training: training ? getTrainingOptions(settings.state) : null,
  })

  async function runLatestTask<Result>(runTask: (signal: AbortSignal) => Promise<Result>): Promise<Result | null> {
    abortController.abort()
    abortController = new AbortController()
    const { signal } = abortController
    try {
      return await runTask(signal)
    } catch (error) {
      if (signal.aborted) return null
      throw error
    }
  }

  return {
    'export.preview': (request) => runLatestTask((signal) => previewLabels(createSelection(request), { signal })),
    'export.save': ({ format, ...request }) =>
      runLatestTask(async (signal) => {
        const { canceled, filePath: path } = await dialog.showSaveDialog({
          title: 'Export labels',
          defaultPath: `turnout-${request.training ? 'training' : 'labels'}.${format}`,
          filters: [{ name: FORMAT_NAMES[format], extensions: [format] }],
        })
        if (canceled) return null
        const exportCounts = await saveLabels(createSelection(request), format, path, {
          signal,
          onProgress: (progress) => pushToRenderer('export', progress),
        })
        return { ...exportCounts, path }
      }),
    'export.cancel': () => abortController.abort(),
  }
}
