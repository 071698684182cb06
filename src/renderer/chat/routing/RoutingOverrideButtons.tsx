import { Box, ChevronsDown, ChevronsUp, Split } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AssistantMessage } from '../../../shared/chat/conversation.ts'
import { getOtherTier } from '../../../shared/endpoints/models.ts'
import { useEndpointRegistry } from '../../state/endpoint-registry.ts'
import { useSettings } from '../../state/settings.ts'
import { Button, IconButton, Menu, MenuItem, MenuLabel, Popover } from '../../ui/index.ts'
import { useLazyModule } from '../../ui/use-lazy-module.ts'
import { redoTurn } from '../message-actions.ts'

const loadRetryModelList = (): Promise<typeof import('./RetryModelList.tsx')> => import('./RetryModelList.tsx')

interface RoutingOverrideButtonsProps {
  reply: AssistantMessage
  /** Renders icon buttons without text. */
  compact?: boolean
}

/** Buttons that regenerate `reply` with another role, on the other tier or with a specific model. */
export function RoutingOverrideButtons({ reply, compact }: RoutingOverrideButtonsProps): ReactNode {
  const { roles, tiers } = useSettings()
  const otherRoles = roles.filter((role) => role.enabled && role.name !== reply.role)
  const tier = getOtherTier(reply.served?.tier ?? reply.decision?.tier ?? 'efficient')
  const hasModel = useEndpointRegistry((registry) => Boolean(registry?.tiers[tier].length))
  const rerouteProps = { icon: Split, size: 'sm', disabled: otherRoles.length === 0 } as const
  const retryProps = {
    icon: tier === 'capable' ? ChevronsUp : ChevronsDown,
    size: 'sm',
    disabled: !tiers[tier].enabled || !hasModel,
    onClick: () => redoTurn(reply.id, { tier }),
  } as const
  const retryLabel = `Retry on ${tier}`
  return (
    <>
      <Menu
        align={compact ? 'end' : 'start'}
        className="w-80"
        trigger={
          compact ? <IconButton label="Re-route" {...rerouteProps} /> : <Button {...rerouteProps}>Re-route</Button>
        }
      >
        <MenuLabel>Ask another role</MenuLabel>
        {otherRoles.map(({ name, description }) => (
          <MenuItem key={name} hint={description} onSelect={() => redoTurn(reply.id, { role: name })}>
            {name}
          </MenuItem>
        ))}
      </Menu>
      {compact ? <IconButton label={retryLabel} {...retryProps} /> : <Button {...retryProps}>{retryLabel}</Button>}
      <Popover
        label="Retry with a model"
        align="end"
        className="w-80"
        trigger={<IconButton size="sm" icon={Box} label="Retry with…" />}
      >
        <LazyRetryModelList reply={reply} />
      </Popover>
    </>
  )
}

function LazyRetryModelList({ reply }: { reply: AssistantMessage }): ReactNode {
  const listModule = useLazyModule(loadRetryModelList, true)
  return listModule && <listModule.RetryModelList reply={reply} />
}
