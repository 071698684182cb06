import { existsSync } from 'node:fs'
import { shell } from 'electron'
import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { settingsRequests } from '../../../shared/ipc/settings.ts'
import { getEnabledRoles } from '../../../shared/routing/roles.ts'
import type { App } from '../../app.ts'
import { removeRole, saveRole } from '../../settings/role-edits.ts'

export function createSettingsHandlers({
  dataPaths,
  settings,
  classifier,
}: App): RequestHandlers<typeof settingsRequests> {
  return {
    'settings.get': () => settings.state,
    'settings.edit': (edits) => settings.applyEdits(edits),
    'settings.reveal': () =>
      shell.showItemInFolder(existsSync(dataPaths.settings) ? dataPaths.settings : dataPaths.database),
    'roles.save': ({ name, role }) => saveRole(settings, name, role),
    'roles.remove': ({ name }) => removeRole(settings, name),
    'classifier.getStatus': () => classifier.status,
    'classifier.preload': async () => {
      if (classifier.status.state === 'ready') await classifier.prepareRoles(getEnabledRoles(settings.current.roles))
    },
  }
}
