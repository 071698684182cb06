import type { Settings, SettingsEdit } from '../../shared/settings/settings.ts'
import { callMain, withErrorToast } from './ipc.ts'
import { createSyncedStore } from './synced-store.ts'

export const useSettingsState = createSyncedStore('settings', callMain('settings.get'))

/** Returns the current settings. Throws before they have loaded; `App` renders no page until then. */
export function useSettings(): Settings {
  const state = useSettingsState()
  if (!state) throw new Error('useSettings() was called before the "settings.get" response arrived.')
  return state.settings
}

/** Applies `edits` atomically, and rejects on failure. */
export async function applySettingsEdits(edits: SettingsEdit[]): Promise<void> {
  await callMain('settings.edit', edits as Parameters<typeof callMain<'settings.edit'>>[1])
}

/** Applies `edits` atomically and returns whether that succeeded. Shows an error toast on failure. */
export async function editSettings(...edits: SettingsEdit[]): Promise<boolean> {
  return (await withErrorToast(applySettingsEdits(edits).then(() => true))) ?? false
}
