import { Coins, Ellipsis, Gauge, SlidersHorizontal, Trash } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { EndpointState, ModelInfo } from '../../shared/endpoints/endpoint-state.ts'
import { Badge, Button, ConfirmDialog, IconButton, Menu, MenuItem, MenuSeparator } from '../ui/index.ts'
import { MemoryWarningBadge } from './MemoryWarningBadge.tsx'
import { ModelOptionsDialog } from './ModelOptionsDialog.tsx'
import { formatModelAttributes } from './model-attributes.ts'
import { PriceDialog, usePrice } from './PriceDialog.tsx'
import { describeSpeed, startSpeedTest, useSpeedResults } from './speed-test.ts'
import { TierMenu } from './TierMenu.tsx'

interface ModelRowProps {
  endpoint: EndpointState
  model: ModelInfo
  /** This and the following props apply only to models that Turnout manages. */
  status?: ReactNode
  errorMessage?: string | null | undefined
  memory?: { loaded: boolean; busy?: boolean; onToggle: () => void } | undefined
  deletion?: { description: string; onConfirm: () => void }
}

export function ModelRow({ endpoint, model, status, errorMessage, memory, deletion }: ModelRowProps): ReactNode {
  const { name } = model
  const id = `${endpoint.name}/${name}`
  const price = usePrice(id)
  const speed = useSpeedResults((speeds) => speeds[id])
  const [dialog, setDialog] = useState<'options' | 'price' | 'delete' | null>(null)
  const closeDialog = (): void => setDialog(null)
  const attributes = [...formatModelAttributes(model), ...(price ? [`${price.input} in · ${price.output} out`] : [])]
  const toggleLabel = memory?.loaded ? 'Unload' : 'Load'
  return (
    <li aria-label={name} className="flex items-center gap-1 py-2 pr-3 pl-4">
      <div className="mr-1 min-w-0 flex-1">
        <p className="flex flex-wrap items-center gap-x-2">
          <span className="wrap-anywhere">{name}</span>
          {model.cloud && <Badge tone="warning">Cloud</Badge>}
          {status || <MemoryWarningBadge endpoint={endpoint} model={model} />}
        </p>
        <p className="text-faint text-xs tabular-nums">{attributes.join(' · ')}</p>
        <p role="status" className="text-soft text-xs tabular-nums">
          {speed && describeSpeed(speed)}
        </p>
        {errorMessage && (
          <p role="alert" className="wrap-anywhere text-danger text-xs">
            {errorMessage}
          </p>
        )}
      </div>
      {memory && (
        <Button
          size="sm"
          className="min-w-16"
          aria-label={`${toggleLabel} ${name}`}
          busy={memory.busy}
          onClick={memory.onToggle}
        >
          {toggleLabel}
        </Button>
      )}
      <TierMenu id={id} />
      <Menu align="end" trigger={<IconButton icon={Ellipsis} size="sm" label={`More for ${id}`} />}>
        <MenuItem icon={SlidersHorizontal} onSelect={() => setDialog('options')}>
          Options…
        </MenuItem>
        <MenuItem icon={Coins} onSelect={() => setDialog('price')}>
          Price…
        </MenuItem>
        <MenuItem icon={Gauge} disabled={speed === 'running'} onSelect={() => startSpeedTest(id)}>
          Test speed
        </MenuItem>
        {deletion && (
          <>
            <MenuSeparator />
            <MenuItem danger icon={Trash} onSelect={() => setDialog('delete')}>
              Delete…
            </MenuItem>
          </>
        )}
      </Menu>
      {dialog === 'options' && <ModelOptionsDialog endpoint={endpoint} model={model} onClose={closeDialog} />}
      {dialog === 'price' && <PriceDialog id={id} onClose={closeDialog} />}
      {dialog === 'delete' && deletion && (
        <ConfirmDialog
          title={`Delete ${name}?`}
          description={deletion.description}
          confirmLabel="Delete"
          onConfirm={() => {
            closeDialog()
            deletion.onConfirm()
          }}
          onClose={closeDialog}
        />
      )}
    </li>
  )
}
