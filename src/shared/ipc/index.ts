import type { AppCommandName } from './app-commands.ts'
import { type ChatPushEvents, chatRequests } from './chat.ts'
import { type DataPushEvents, dataRequests } from './data.ts'
import type { RequestInvoker } from './define-request.ts'
import { type EndpointPushEvents, endpointRequests } from './endpoints.ts'
import { type ExportPushEvents, exportRequests } from './export.ts'
import { type GatewayPushEvents, gatewayRequests } from './gateway.ts'
import { type HookPushEvents, hookRequests } from './hooks.ts'
import { labelRequests } from './labels.ts'
import { type LearningPushEvents, learningRequests } from './learning.ts'
import { type McpPushEvents, mcpRequests } from './mcp.ts'
import { type MlxPushEvents, mlxRequests } from './mlx.ts'
import { type SetupPushEvents, setupRequests } from './model-setup.ts'
import { parameterRequests } from './parameters.ts'
import { privacyRequests } from './privacy.ts'
import { type PromptPushEvents, promptRequests } from './prompts.ts'
import { type RecoveryPushEvents, recoveryRequests } from './recovery.ts'
import { searchRequests } from './search.ts'
import { type SettingsPushEvents, settingsRequests } from './settings.ts'
import { type SideQuestionPushEvents, sideQuestionRequests } from './side-questions.ts'

/** All requests that the renderer can send to the main process, keyed by name. */
export const ipcRequests = {
  ...chatRequests,
  ...parameterRequests,
  ...searchRequests,
  ...settingsRequests,
  ...labelRequests,
  ...exportRequests,
  ...dataRequests,
  ...endpointRequests,
  ...setupRequests,
  ...mlxRequests,
  ...sideQuestionRequests,
  ...promptRequests,
  ...mcpRequests,
  ...hookRequests,
  ...privacyRequests,
  ...recoveryRequests,
  ...learningRequests,
  ...gatewayRequests,
}
export type IpcRequests = typeof ipcRequests

/** Payload types of the events that the main process pushes to the renderer, keyed by name. */
export interface PushEvents
  extends ChatPushEvents,
    SettingsPushEvents,
    EndpointPushEvents,
    ExportPushEvents,
    DataPushEvents,
    GatewayPushEvents,
    HookPushEvents,
    LearningPushEvents,
    McpPushEvents,
    PromptPushEvents,
    RecoveryPushEvents,
    SideQuestionPushEvents,
    MlxPushEvents,
    SetupPushEvents {
  menu: AppCommandName
}

/** The type of `window.turnout`. A failed request rejects with a user-facing error message. */
export interface IpcBridge {
  platform: string
  call: RequestInvoker<IpcRequests>
  /** Returns an unsubscribe function. */
  on<Name extends keyof PushEvents>(name: Name, listener: (payload: PushEvents[Name]) => void): () => void
}
