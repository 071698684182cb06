import { Split } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import { type ModelId, splitModelId, TIERS } from '../../../shared/endpoints/models.ts'
import { isModelEndpointDown, useEndpointRegistry } from '../../state/endpoint-registry.ts'
import { openPage } from '../../state/navigation.ts'
import { editSettings, useSettings } from '../../state/settings.ts'
import { Badge, Menu, MenuItem, MenuLabel, MenuSeparator, MenuSwitch, TierLabel } from '../../ui/index.ts'
import { PickerButton, type PickerProps } from './PickerButton.tsx'

export function TierPicker({ pins, onChange }: PickerProps): ReactNode {
  const { tiers } = useSettings()
  const registry = useEndpointRegistry()
  const { tier: pinnedTier, model: pinnedModel, ...otherPins } = pins
  const disabledTier = TIERS.find((tier) => !tiers[tier].enabled)
  const pinnedLabel = pinnedModel
    ? splitModelId(pinnedModel).model
    : pinnedTier && `${pinnedTier}${pinnedTier === disabledTier ? ' (off)' : ''}`
  const endpoints = registry?.endpoints.filter(({ models }) => models.length > 0) ?? []
  const formatModelLabel = (modelId: ModelId): string =>
    isModelEndpointDown(registry, modelId) ? `Not answering: ${modelId}` : modelId
  const renderModelItem = (modelId: ModelId): ReactNode => (
    <MenuItem
      key={modelId}
      checked={modelId === pinnedModel}
      onSelect={() => onChange({ ...otherPins, model: modelId })}
    >
      {splitModelId(modelId).model}
    </MenuItem>
  )
  return (
    <Menu
      side="top"
      className="w-76"
      trigger={
        <PickerButton
          icon={Split}
          label={pinnedModel ? 'Model' : 'Tier'}
          value={pinnedLabel ?? (disabledTier ? `Auto, ${disabledTier} off` : 'Auto')}
          pinned={Boolean(pinnedLabel)}
        />
      }
    >
      <MenuItem checked={!pinnedLabel} hint="The cheapest tier that can do it" onSelect={() => onChange(otherPins)}>
        Auto
      </MenuItem>
      <MenuSeparator />
      <MenuLabel>Pin a tier for this conversation</MenuLabel>
      {TIERS.map((tier) => (
        <MenuItem
          key={tier}
          checked={tier === pinnedTier}
          disabled={tier === disabledTier}
          hint={
            tier === disabledTier
              ? 'Turned off'
              : registry?.tiers[tier].map(formatModelLabel).join(', ') || 'No model yet'
          }
          onSelect={() => onChange({ ...otherPins, tier })}
        >
          <TierLabel tier={tier} />
        </MenuItem>
      ))}
      <div className="-mx-1 mt-1 max-h-46 overflow-y-auto border-t px-1 pt-1 empty:hidden">
        {endpoints.map(({ name, models, health }) => (
          <Fragment key={name}>
            <MenuLabel>
              Pin a model on {name} {health === 'down' && <Badge tone="warning">Not answering</Badge>}
            </MenuLabel>
            {models.map((model) => renderModelItem(`${name}/${model.name}`))}
          </Fragment>
        ))}
      </div>
      <MenuSeparator />
      <MenuLabel>For all conversations</MenuLabel>
      {TIERS.map((tier) => (
        <MenuSwitch
          key={tier}
          checked={tier !== disabledTier}
          onChange={(value) => editSettings({ path: ['tiers', tier, 'enabled'], value })}
        >
          Use the {tier} tier
        </MenuSwitch>
      ))}
      <MenuSeparator />
      <MenuItem onSelect={() => openPage('models')}>Edit tiers…</MenuItem>
    </Menu>
  )
}
