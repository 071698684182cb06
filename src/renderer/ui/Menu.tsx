import clsx from 'clsx'
import { Check, type LucideIcon } from 'lucide-react'
import { DropdownMenu as Radix } from 'radix-ui'
import type { ComponentProps, ReactNode } from 'react'
import { FLOATING_PANEL_CLASSES, type FloatingProps } from './Popover.tsx'
import { SwitchTrack } from './Switch.tsx'
import { useRestoreFocus } from './use-restore-focus.ts'

export const MENU_ITEM_CLASSES =
  'flex select-none items-center gap-2 rounded-md px-2 py-1 outline-none data-highlighted:bg-press data-disabled:opacity-45'

export function Menu({ trigger, side = 'bottom', align = 'start', className, children }: FloatingProps): ReactNode {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <MenuContent
        side={side}
        align={align}
        className={className}
        // Do not refocus the trigger if the selected item moved focus to another element.
        onCloseAutoFocus={(event) => document.activeElement !== document.body && event.preventDefault()}
      >
        {children}
      </MenuContent>
    </Radix.Root>
  )
}

interface ContextMenuProps {
  label: string
  x: number
  y: number
  onClose: () => void
  children: ReactNode
}

/** A menu at viewport coordinates `x` and `y`, open while mounted. All rows of a list can share one instance. */
export function ContextMenu({ label, x, y, onClose, children }: ContextMenuProps): ReactNode {
  const restoreFocus = useRestoreFocus()
  return (
    <Radix.Root open modal={false} onOpenChange={onClose}>
      <Radix.Trigger asChild>
        <span aria-hidden className="fixed" style={{ left: x, top: y }} />
      </Radix.Trigger>
      <MenuContent align="start" aria-label={label} aria-labelledby={undefined} onCloseAutoFocus={restoreFocus}>
        {children}
      </MenuContent>
    </Radix.Root>
  )
}

function MenuContent({ className, ...props }: ComponentProps<typeof Radix.Content>): ReactNode {
  return (
    <Radix.Portal>
      <Radix.Content
        sideOffset={4}
        collisionPadding={12}
        className={clsx(FLOATING_PANEL_CLASSES, 'min-w-40 p-1', className)}
        {...props}
      />
    </Radix.Portal>
  )
}

interface MenuItemProps {
  onSelect: () => void
  icon?: LucideIcon
  hint?: string | undefined
  /** If defined, the item has the role `menuitemradio`. */
  checked?: boolean
  danger?: boolean
  disabled?: boolean
  children: ReactNode
}

export function MenuItem({
  onSelect,
  icon: Icon,
  hint,
  checked,
  danger,
  disabled = false,
  children,
}: MenuItemProps): ReactNode {
  return (
    <Radix.Item
      onSelect={onSelect}
      disabled={disabled}
      className={clsx(MENU_ITEM_CLASSES, danger && 'text-danger')}
      {...(checked !== undefined && { role: 'menuitemradio', 'aria-checked': checked })}
    >
      {Icon && <Icon className={clsx(!danger && 'text-faint')} />}
      <span className="min-w-0 flex-1">
        <span className="block truncate">{children}</span>
        {hint && <span className="block truncate text-faint text-xs">{hint}</span>}
      </span>
      {checked && <Check />}
    </Radix.Item>
  )
}

export function MenuLabel({ children }: { children: ReactNode }): ReactNode {
  return <Radix.Label className="px-2 py-1 font-medium text-faint text-xs">{children}</Radix.Label>
}

export function MenuSeparator(): ReactNode {
  return <Radix.Separator className="-mx-1 my-1 h-px bg-line" />
}

interface MenuSwitchProps {
  checked: boolean
  onChange: (checked: boolean) => void
  children: ReactNode
}

/** Keeps the menu open on toggle, so that the new state is visible. */
export function MenuSwitch({ checked, onChange, children }: MenuSwitchProps): ReactNode {
  return (
    <Radix.CheckboxItem
      checked={checked}
      onCheckedChange={onChange}
      onSelect={(event) => event.preventDefault()}
      className={clsx(MENU_ITEM_CLASSES, 'justify-between')}
    >
      {children}
      <SwitchTrack checked={checked} />
    </Radix.CheckboxItem>
  )
}
