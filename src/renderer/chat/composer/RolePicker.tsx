import { UserRound } from 'lucide-react'
import type { ReactNode } from 'react'
import { useConversationView } from '../../state/conversation-view.ts'
import { openPage } from '../../state/navigation.ts'
import { useSettings } from '../../state/settings.ts'
import { Menu, MenuItem, MenuLabel, MenuSeparator } from '../../ui/index.ts'
import { PickerButton, type PickerProps } from './PickerButton.tsx'

export function RolePicker({ pins, onChange }: PickerProps): ReactNode {
  const { roles, multi_role_router } = useSettings()
  const isAutoRole = useConversationView((view) => view?.conversation.autoRole) ?? multi_role_router.auto
  const unpinnedLabel = isAutoRole ? 'Auto' : 'Current'
  const { role: pinnedRole, ...otherPins } = pins
  // A disabled or deleted role receives no messages, even when pinned.
  const isPinnedRoleUnavailable = pinnedRole && !roles.some((role) => role.name === pinnedRole && role.enabled)
  const value = isPinnedRoleUnavailable ? `${unpinnedLabel}, ${pinnedRole} off` : (pinnedRole ?? unpinnedLabel)
  return (
    <Menu
      side="top"
      className="w-84"
      trigger={<PickerButton icon={UserRound} label="Role" value={value} pinned={Boolean(pinnedRole)} />}
    >
      <MenuItem
        checked={!pinnedRole}
        hint={isAutoRole ? 'The best role for each message' : 'Automatic routing is off, so the role stays'}
        onSelect={() => onChange(otherPins)}
      >
        {unpinnedLabel}
      </MenuItem>
      <MenuSeparator />
      <MenuLabel>Pin for this conversation</MenuLabel>
      {roles.map(({ name, description, enabled }) => (
        <MenuItem
          key={name}
          checked={name === pinnedRole}
          disabled={!enabled}
          hint={enabled ? description : 'Turned off'}
          onSelect={() => onChange({ ...otherPins, role: name })}
        >
          {name}
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem onSelect={() => openPage('roles')}>Edit roles…</MenuItem>
    </Menu>
  )
}
