import { dialog } from 'electron'
import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { learningRequests } from '../../../shared/ipc/learning.ts'
import type { App } from '../../app.ts'
import { previewRouting } from '../../chat/route-preview.ts'

export function createLearningHandlers(app: App): RequestHandlers<typeof learningRequests> {
  const { learning } = app
  return {
    'learning.get': () => learning.state,
    'learning.trainFromFile': async () => {
      const { filePaths } = await dialog.showOpenDialog({
        title: 'Learn from a file',
        properties: ['openFile'],
        filters: [{ name: 'JSON Lines or CSV', extensions: ['jsonl', 'ndjson', 'json', 'csv', 'tsv', 'txt', 'gz'] }],
      })
      return filePaths[0] ? learning.trainFromFile(filePaths[0]) : null
    },
    'learning.refit': ({ kind }) => learning.refitLearner(kind),
    'learning.rollBack': ({ kind }) => learning.rollBackFit(kind),
    'learning.reset': ({ kind }) => learning.resetLearner(kind),
    'learning.preview': ({ text, route }) => previewRouting(app, text, route),
  }
}
