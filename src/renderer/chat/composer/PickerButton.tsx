import clsx from 'clsx'
import { ChevronDown, type LucideIcon, Pin } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import type { Pins } from '../../../shared/chat/conversation.ts'
import { Button } from '../../ui/index.ts'

export interface PickerProps {
  pins: Pins
  onChange: (pins: Pins) => void
}

interface PickerButtonProps extends ComponentProps<'button'> {
  icon: LucideIcon
  label: string
  value: string
  pinned: boolean
}

export function PickerButton({ icon: Icon, label, value, pinned, ...props }: PickerButtonProps): ReactNode {
  return (
    <Button size="sm" variant="ghost" aria-label={`${label}: ${value}`} {...props}>
      {pinned ? <Pin className="text-accent" /> : <Icon className="text-faint" />}
      <span className="font-normal text-faint @max-lg:hidden">{label}</span>{' '}
      <span className={clsx('max-w-44 truncate @max-lg:max-w-16', pinned ? '@max-xs:hidden' : '@max-md:hidden')}>
        {value}
      </span>
      <ChevronDown className="@max-md:hidden size-3 text-faint" />
    </Button>
  )
}
