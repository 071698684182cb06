import { contextBridge, ipcRenderer } from 'electron'
import { type IpcResponse, PUSH_CHANNEL, REQUEST_CHANNEL } from '../shared/ipc/channels.ts'

async function invokeRequest(name: string, input?: unknown): Promise<unknown> {
  const response: IpcResponse = await ipcRenderer.invoke(REQUEST_CHANNEL, name, input)
  if ('error' in response) throw new Error(response.error)
  return response.value
}

function addPushListener(name: string, listener: (payload: unknown) => void): () => void {
  const channel = `${PUSH_CHANNEL}:${name}`
  const forwardPayload = (_event: unknown, payload: unknown): void => listener(payload)
  ipcRenderer.on(channel, forwardPayload)
  return () => void ipcRenderer.off(channel, forwardPayload)
}

contextBridge.exposeInMainWorld('turnout', { platform: process.platform, call: invokeRequest, on: addPushListener })
