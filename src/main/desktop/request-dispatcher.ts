import type { IpcMainInvokeEvent } from 'electron'
import { z } from 'zod'
import type { IpcResponse } from '../../shared/ipc/channels.ts'
import type { RequestHandlers } from '../../shared/ipc/define-request.ts'
import { type IpcRequests, ipcRequests } from '../../shared/ipc/index.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { setRequestDispatcher } from './ipc.ts'
import { APP_URL } from './security.ts'

function isTrustedSender({ sender, senderFrame }: IpcMainInvokeEvent): boolean {
  return senderFrame === sender.mainFrame && senderFrame.url.startsWith(APP_URL)
}

/** Dispatches IPC requests to `handlers` after validating the sender, the request name and the input schema. */
export function registerRequestHandlers(handlers: RequestHandlers<IpcRequests>): void {
  setRequestDispatcher(async (event, name, input): Promise<IpcResponse> => {
    if (!isTrustedSender(event)) return { error: `IPC sender must be the main frame of ${APP_URL}.` }
    if (typeof name !== 'string' || !Object.hasOwn(ipcRequests, name))
      return { error: `Unknown IPC request name "${String(name)}".` }
    const requestName = name as keyof IpcRequests
    const parseResult = ipcRequests[requestName].input.safeParse(input)
    if (!parseResult.success) return { error: z.prettifyError(parseResult.error) }
    try {
      return { value: await (handlers[requestName] as (input: unknown) => unknown)(parseResult.data) }
    } catch (error) {
      return { error: getErrorMessage(error) }
    }
  })
}
