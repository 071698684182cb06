import { shell } from 'electron'
import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { hookRequests } from '../../../shared/ipc/hooks.ts'
import type { App } from '../../app.ts'
import { writeEditorTypes } from '../../hooks/editor-types.ts'
import { installExample, listExamples } from '../../hooks/examples.ts'

export function createHookHandlers({ hooks }: App): RequestHandlers<typeof hookRequests> {
  const { loader } = hooks
  return {
    'hooks.get': () => loader.state,
    'hooks.scan': ({ conversationId }) => hooks.reloadHooks(conversationId),
    'hooks.getSources': ({ id }) => loader.getSources(id),
    'hooks.trust': ({ id, hash }) => loader.trustFile(id, hash),
    'hooks.retry': ({ id }) => loader.retryLoad(id),
    'hooks.reveal': async ({ workspace }) => {
      const directory = loader.state.find((directory) => directory.workspace === workspace)
      if (!directory) throw new Error(`Workspace "${workspace}" has no hook directory.`)
      if (workspace === null) writeEditorTypes(directory.path)
      const errorMessage = await shell.openPath(directory.path)
      if (errorMessage) throw new Error(`Cannot open hook directory "${directory.path}": ${errorMessage}`)
    },
    'hooks.listExamples': listExamples,
    'hooks.installExample': async ({ name }) => {
      installExample(loader.globalDirectory.path, name)
      await loader.syncWithDisk(null)
    },
  }
}
