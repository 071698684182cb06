import {
  ArchiveArrowUp,
  ArrowDown,
  ArrowUp,
  Braces,
  Copy,
  DatabaseBackup,
  FileText,
  Import,
  Keyboard,
  type LucideIcon,
  MessageSquare,
  Monitor,
  Moon,
  PanelLeft,
  Pencil,
  Pin,
  PinOff,
  RotateCw,
  Search,
  SquarePen,
  Sun,
  Trash,
  Undo2,
} from 'lucide-react'
import type { Pins } from '../../shared/chat/conversation.ts'
import { TIERS } from '../../shared/endpoints/models.ts'
import { APP_COMMAND_NAMES, APP_COMMANDS, type AppCommandName } from '../../shared/ipc/app-commands.ts'
import { getVisibleConversation, runAppCommand } from '../shell/app-command-handlers.ts'
import { PAGES } from '../shell/pages.ts'
import { updateConversationOptions, usePins } from '../state/composer.ts'
import { useEndpointRegistry } from '../state/endpoint-registry.ts'
import { openConversation, openPage, type PageName, useNavigation } from '../state/navigation.ts'
import { editSettings, useSettingsState } from '../state/settings.ts'

export interface PaletteEntry {
  value: string
  label: string
  icon: LucideIcon
  accelerator?: string | undefined
  onSelect: () => unknown
}

/** Null excludes a command from the action entries, because the palette already provides its function. */
const COMMAND_ICONS: Record<AppCommandName, LucideIcon | null> = {
  new_conversation: SquarePen,
  palette: null,
  search: Search,
  sidebar: PanelLeft,
  next_conversation: ArrowDown,
  previous_conversation: ArrowUp,
  copy_reply: Copy,
  regenerate: RotateCw,
  edit_message: Pencil,
  rename: Pencil,
  pin: Pin,
  export_markdown: FileText,
  export_json: Braces,
  delete: Trash,
  undo_delete: Undo2,
  import_chatgpt: Import,
  back_up: DatabaseBackup,
  restore: ArchiveArrowUp,
  settings: null,
  shortcuts: Keyboard,
}

export function getActionEntries(): PaletteEntry[] {
  const visibleConversation = getVisibleConversation()
  return APP_COMMAND_NAMES.flatMap((name) => {
    const { label, keys, needsConversation } = APP_COMMANDS[name]
    const icon = COMMAND_ICONS[name]
    return icon && (visibleConversation || !needsConversation)
      ? [{ value: name, label, accelerator: keys, icon, onSelect: () => runAppCommand(name) }]
      : []
  })
}

/** Returns entries for the composer's role, tier and model pins. */
export function usePinEntries(): PaletteEntry[] {
  const { page, conversationId } = useNavigation()
  const settings = useSettingsState((state) => state?.settings)
  const endpoints = useEndpointRegistry((registry) => registry?.endpoints) ?? []
  const pins = usePins()
  if (page !== 'chat' || !settings) return []
  const { roles, tiers } = settings
  const { tier, model, ...otherPins } = pins
  const createPinEntry = (label: string, nextPins: Pins, icon = Pin): PaletteEntry => ({
    value: label,
    label,
    icon,
    onSelect: () => updateConversationOptions(conversationId, { pins: nextPins }),
  })
  return [
    ...roles
      .filter(({ enabled }) => enabled)
      .map(({ name }) => createPinEntry(`Use role ${name}`, { ...pins, role: name })),
    ...TIERS.filter((name) => tiers[name].enabled).map((name) =>
      createPinEntry(`Use tier ${name}`, { ...otherPins, tier: name }),
    ),
    ...endpoints.flatMap(({ name: endpoint, models }) =>
      models.map(({ name }) =>
        createPinEntry(`Use model ${name} on ${endpoint}`, { ...otherPins, model: `${endpoint}/${name}` }),
      ),
    ),
    ...(pins.role || tier || model ? [createPinEntry('Use auto role, tier and model', {}, PinOff)] : []),
  ]
}

export const PAGE_ENTRIES: PaletteEntry[] = Object.entries(PAGES).map(([page, { label, icon }]) => ({
  value: `page:${page}`,
  label,
  icon,
  onSelect: () => openPage(page as PageName),
}))

export const THEME_ENTRIES: PaletteEntry[] = (
  [
    ['light', 'Light theme', Sun],
    ['dark', 'Dark theme', Moon],
    ['system', 'System theme', Monitor],
  ] as const
).map(([theme, label, icon]) => ({
  value: `theme:${theme}`,
  label,
  icon,
  onSelect: () => editSettings({ path: ['appearance', 'theme'], value: theme }),
}))

export function createConversationEntry(conversationId: string, label: string): PaletteEntry {
  return { value: conversationId, label, icon: MessageSquare, onSelect: () => openConversation(conversationId) }
}

/** Returns the entries in which every term of `query` is a prefix of a word in `label`. */
export function filterEntries(entries: PaletteEntry[], query: string): PaletteEntry[] {
  const normalizeText = (text: string): string => ` ${text.toLowerCase().replace(/[\s/:_-]+/g, ' ')}`
  const queryTerms = query.split(/\s+/).map(normalizeText)
  return entries.filter(({ label }) => queryTerms.every((term) => normalizeText(label).includes(term)))
}
