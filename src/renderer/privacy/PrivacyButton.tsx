import { Shield } from 'lucide-react'
import type { ReactNode } from 'react'
import { getConversationMaxZone } from '../../shared/privacy/findings.ts'
import { useIsReadingFiles } from '../chat/attachments/use-draft-attachments.ts'
import { createConversation } from '../state/composer.ts'
import { withErrorToast } from '../state/ipc.ts'
import { useSettings } from '../state/settings.ts'
import { Badge, Button, FieldRow, Popover, Switch } from '../ui/index.ts'
import { FindingList } from './FindingList.tsx'
import { setDeviceOnly, usePrivacyState, ZONE_LIMIT_LABELS } from './privacy-state.ts'

export function PrivacyButton({ conversationId }: { conversationId: string | null }): ReactNode {
  const state = usePrivacyState()
  const zoneLimit = getConversationMaxZone(state, useSettings().privacy.max_zone)
  const { deviceOnly, findings } = state
  return (
    <Popover
      label="Privacy"
      align="end"
      className="w-96 divide-y"
      trigger={
        <Button size="sm" variant="ghost" icon={Shield}>
          Privacy{' '}
          {zoneLimit !== 'cloud' && (
            <Badge tone={deviceOnly ? 'accent' : 'warning'}>
              {deviceOnly ? 'device-only' : ZONE_LIMIT_LABELS[zoneLimit]}
            </Badge>
          )}
        </Button>
      }
    >
      <div className="px-4 py-3">
        <p className="font-medium">This conversation {ZONE_LIMIT_LABELS[zoneLimit]}</p>
        <p className="text-faint text-xs">
          {findings.length === 0
            ? 'Nothing private has been found in its text.'
            : 'Later replies may retell private text, so the limit covers all of it. What you release may go to any model.'}{' '}
          Images are not screened.
        </p>
      </div>
      {conversationId !== null && findings.length > 0 && (
        <FindingList conversationId={conversationId} findings={findings} />
      )}
      <DeviceOnlySwitch conversationId={conversationId} enabled={deviceOnly} />
    </Popover>
  )
}

function DeviceOnlySwitch({ conversationId, enabled }: { conversationId: string | null; enabled: boolean }): ReactNode {
  // Disable the switch during file reads: a late attachment would be added to the draft of the next new conversation.
  const isReadingFiles = useIsReadingFiles() && conversationId === null
  // Create a new conversation immediately, so that the setting applies before its first message.
  const updateDeviceOnly = (checked: boolean): Promise<unknown> =>
    conversationId === null
      ? createConversation((id) => setDeviceOnly(id, checked))
      : setDeviceOnly(conversationId, checked)
  return (
    <FieldRow label="Device-only" hint="No model elsewhere reads it, whatever is found or released.">
      <Switch
        checked={enabled}
        disabled={isReadingFiles}
        onChange={(checked) => withErrorToast(updateDeviceOnly(checked))}
      />
    </FieldRow>
  )
}
