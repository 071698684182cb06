import { z } from 'zod'
import type { ClassifierStatus } from '../routing/routing.ts'
import { nameSchema, roleSchema, type SettingsState, settingsEditSchema } from '../settings/settings.ts'
import { defineRequest } from './define-request.ts'

export const settingsRequests = {
  'settings.get': defineRequest(z.undefined()).withResponse<SettingsState>(),
  /** Applies the edits atomically. */
  'settings.edit': defineRequest(z.array(settingsEditSchema).max(100)).withResponse<SettingsState>(),
  /** Shows settings.yaml in the system file manager. */
  'settings.reveal': defineRequest(z.undefined()).withResponse<void>(),
  /** Creates role `name`, or updates the fields set in `role`. Other roles, including built-in ones, are unchanged. */
  'roles.save': defineRequest(z.strictObject({ name: nameSchema, role: roleSchema })).withResponse<SettingsState>(),
  'roles.remove': defineRequest(z.strictObject({ name: nameSchema })).withResponse<SettingsState>(),
  'classifier.getStatus': defineRequest(z.undefined()).withResponse<ClassifierStatus>(),
  /** Preloads the embedding model, so that it is in memory when the draft is sent. */
  'classifier.preload': defineRequest(z.undefined()).withResponse<void>(),
}

export interface SettingsPushEvents {
  settings: SettingsState
  classifier: ClassifierStatus
}
