import clsx from 'clsx'
import { type LucideIcon, PanelLeft, Search, SquarePen } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import { APP_COMMANDS } from '../../shared/ipc/app-commands.ts'
import { openPage, type PageName, useNavigation, useSidebar } from '../state/navigation.ts'
import { IconButton, Logo, Tooltip } from '../ui/index.ts'
import { formatAccelerator, IS_MAC } from './accelerators.ts'
import { runAppCommand } from './app-command-handlers.ts'
import { ConversationList } from './ConversationList.tsx'
import { PAGES } from './pages.ts'
import { ShortcutHint } from './ShortcutHint.tsx'

const NAV_ITEM_CLASSES = 'text-soft hover:bg-wash aria-[current]:bg-press aria-[current]:text-ink'

export function Sidebar(): ReactNode {
  const currentPage = useNavigation((navigation) => navigation.page)
  const { folded: isCollapsed } = useSidebar()
  // On macOS, reserve the top-left corner for the window controls.
  const collapsedClasses = IS_MAC ? 'w-21 pt-9' : 'w-12'
  const titleClasses = IS_MAC ? 'pr-2 pl-21' : 'pr-2 pl-4'
  return (
    <aside aria-label="Sidebar" className={clsx('flex shrink-0 flex-col', isCollapsed ? collapsedClasses : 'w-60')}>
      <div
        className={clsx(
          'drag-region flex h-13 shrink-0 items-center gap-2 pt-2',
          isCollapsed ? 'justify-center' : titleClasses,
        )}
      >
        {!isCollapsed && (
          <>
            <Logo className="size-4.5" />
            <span className="flex-1 select-none font-semibold tracking-tight">Turnout</span>
          </>
        )}
        <IconButton
          icon={PanelLeft}
          label={isCollapsed ? 'Unfold the sidebar' : 'Fold the sidebar'}
          shortcut={formatAccelerator(APP_COMMANDS.sidebar.keys ?? '')}
          onClick={() => runAppCommand('sidebar')}
        />
      </div>
      <SidebarItem
        icon={SquarePen}
        label="New conversation"
        accelerator={APP_COMMANDS.new_conversation.keys}
        onClick={() => runAppCommand('new_conversation')}
        className="mx-2 h-8 border bg-raised shadow-card hover:border-edge"
      />
      <SidebarItem
        icon={Search}
        label="Search"
        accelerator={APP_COMMANDS.search.keys}
        onClick={() => runAppCommand('search')}
        className={clsx('mx-2 mt-1 h-7.5 border border-transparent', NAV_ITEM_CLASSES)}
      />
      {!isCollapsed && <ConversationList />}
      {/* Use two columns below a window height of 60rem, to leave space for the conversation list. */}
      <nav
        aria-label="Pages"
        className={clsx(
          'mt-auto grid gap-px overflow-y-auto p-2',
          !isCollapsed && 'border-t [@media(height<60rem)]:grid-cols-2',
        )}
      >
        {Object.entries(PAGES).map(([page, { label, icon }]) => (
          <SidebarItem
            key={page}
            icon={icon}
            label={label}
            aria-current={page === currentPage ? 'page' : undefined}
            onClick={() => openPage(page as PageName)}
            className={clsx('h-7', NAV_ITEM_CLASSES)}
          />
        ))}
      </nav>
    </aside>
  )
}

interface SidebarItemProps extends ComponentProps<'button'> {
  icon: LucideIcon
  label: string
  accelerator?: string | undefined
}

function SidebarItem({ icon: Icon, label, accelerator, className, ...props }: SidebarItemProps): ReactNode {
  const { folded: isCollapsed } = useSidebar()
  const button = (
    <button
      type="button"
      className={clsx(
        'flex shrink-0 items-center gap-2 rounded-md font-medium',
        isCollapsed ? 'justify-center' : 'px-2',
        className,
      )}
      {...props}
    >
      <Icon />
      <span className={clsx(isCollapsed && 'sr-only')}>{label}</span>
      {!isCollapsed && <ShortcutHint accelerator={accelerator} />}
    </button>
  )
  if (!isCollapsed) return button
  return (
    <Tooltip side="right" text={label} shortcut={accelerator && formatAccelerator(accelerator)}>
      {button}
    </Tooltip>
  )
}
