import { type ReactNode, useState } from 'react'
import type { EndpointState, ModelInfo } from '../../shared/endpoints/endpoint-state.ts'
import { findModelSettingsKey } from '../../shared/endpoints/model-setup.ts'
import { callMain } from '../state/ipc.ts'
import { useSettings } from '../state/settings.ts'
import { Callout, Field, formatDuration, formatNumber, Select, type SelectOption } from '../ui/index.ts'
import { SaveDialog } from '../ui/SaveDialog.tsx'
import { isLoadable, useMemoryWarning } from './model-attributes.ts'

const DEFAULT_OPTION = 'default'
const CONTEXT_WINDOW_SIZES = Array.from({ length: 10 }, (_, step) => 2048 * 2 ** step)
const KEEP_ALIVE_LABELS = new Map([
  [0, 'Unload after each reply'],
  [300, '5 minutes'],
  [1800, '30 minutes'],
  [7200, '2 hours'],
  [-1, 'Until I unload it'],
])

/**
 * Returns the default option followed by one option per distinct entry of `values`, which can include a custom value
 * from settings.yaml.
 */
function buildOptions(
  values: (number | undefined)[],
  formatLabel: (value: number) => string,
  defaultValue?: number | null,
): SelectOption<string>[] {
  const uniqueValues = [...new Set(values)].filter((value) => value !== undefined)
  return [
    {
      value: DEFAULT_OPTION,
      label: typeof defaultValue === 'number' ? `Default: ${formatLabel(defaultValue)}` : 'Default',
    },
    ...uniqueValues.map((value) => ({ value: `${value}`, label: formatLabel(value) })),
  ]
}

function parseOptionValue(optionValue: string): number | null {
  return optionValue === DEFAULT_OPTION ? null : Number(optionValue)
}

interface ModelOptionsDialogProps {
  endpoint: EndpointState
  model: ModelInfo
  onClose: () => void
}

export function ModelOptionsDialog({ endpoint, model, onClose }: ModelOptionsDialogProps): ReactNode {
  const endpointSettings = useSettings().endpoints?.[endpoint.name]
  const modelSettings =
    endpointSettings?.models?.[findModelSettingsKey(endpointSettings, endpoint.capabilities, model.name)]
  const [context, setContext] = useState(`${modelSettings?.context ?? DEFAULT_OPTION}`)
  const [keepAlive, setKeepAlive] = useState(`${modelSettings?.keep_alive ?? DEFAULT_OPTION}`)
  const loadable = isLoadable(endpoint, model)
  /** `model.window` equals the default only when no `context` override is set. */
  const defaultContextWindow = modelSettings?.context ? null : model.window
  const maxContextWindow = model.maxWindow ?? (loadable ? null : defaultContextWindow) ?? undefined
  const contextWindowSizes = [
    ...CONTEXT_WINDOW_SIZES.filter((size) => size < (maxContextWindow ?? Infinity)),
    maxContextWindow,
    modelSettings?.context,
  ]
  const warning = useMemoryWarning(endpoint, { ...model, window: parseOptionValue(context) ?? defaultContextWindow })
  const modelOptions = { context: parseOptionValue(context), keep_alive: parseOptionValue(keepAlive) }
  return (
    <SaveDialog
      title={`Options for ${model.name}`}
      description="They apply from its next reply."
      onSave={() => callMain('endpoints.setModelOptions', { model: `${endpoint.name}/${model.name}`, ...modelOptions })}
      onClose={onClose}
    >
      <Field
        label="Window"
        hint={
          loadable
            ? 'A larger window holds a longer conversation, and takes more memory.'
            : 'The most that Turnout sends it. The server’s own limit still holds.'
        }
      >
        <Select
          value={context}
          onChange={setContext}
          options={buildOptions(contextWindowSizes, (size) => `${formatNumber(size)} tokens`, defaultContextWindow)}
        />
      </Field>
      {loadable && (
        <Field label="Keep loaded" hint="How long it stays in memory when idle.">
          <Select
            value={keepAlive}
            onChange={setKeepAlive}
            options={buildOptions(
              [...KEEP_ALIVE_LABELS.keys(), modelSettings?.keep_alive],
              (seconds) => KEEP_ALIVE_LABELS.get(seconds) ?? formatDuration(seconds * 1000),
              endpointSettings?.keep_alive,
            )}
          />
        </Field>
      )}
      {warning && (
        <Callout tone="warning" title="It may not fit">
          {warning}
        </Callout>
      )}
    </SaveDialog>
  )
}
