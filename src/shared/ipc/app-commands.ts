export interface AppCommand {
  label: string
  /** The keyboard shortcut in Electron accelerator syntax. */
  keys?: string
  /** Set if the command requires an open conversation. */
  needsConversation?: true
}

const commands = {
  new_conversation: { label: 'New conversation', keys: 'CmdOrCtrl+N' },
  palette: { label: 'Command palette', keys: 'CmdOrCtrl+K' },
  search: { label: 'Search conversations', keys: 'CmdOrCtrl+F' },
  sidebar: { label: 'Fold or unfold sidebar', keys: 'CmdOrCtrl+B' },
  next_conversation: { label: 'Next conversation', keys: 'Ctrl+Tab' },
  previous_conversation: { label: 'Previous conversation', keys: 'Ctrl+Shift+Tab' },
  copy_reply: { label: 'Copy last reply', keys: 'CmdOrCtrl+Shift+C', needsConversation: true },
  regenerate: { label: 'Regenerate last reply', keys: 'CmdOrCtrl+Shift+G', needsConversation: true },
  edit_message: { label: 'Edit last message', needsConversation: true },
  rename: { label: 'Rename conversation', keys: 'F2', needsConversation: true },
  pin: { label: 'Pin or unpin conversation', keys: 'CmdOrCtrl+Shift+P', needsConversation: true },
  export_markdown: { label: 'Export as Markdown', needsConversation: true },
  export_json: { label: 'Export as JSON', needsConversation: true },
  delete: { label: 'Delete conversation', needsConversation: true },
  undo_delete: { label: 'Undo delete', keys: 'CmdOrCtrl+Shift+T' },
  import_chatgpt: { label: 'Import from ChatGPT' },
  back_up: { label: 'Back up everything' },
  restore: { label: 'Restore from a backup' },
  settings: { label: 'Settings', keys: 'CmdOrCtrl+,' },
  shortcuts: { label: 'Keyboard shortcuts', keys: 'CmdOrCtrl+/' },
} satisfies Record<string, AppCommand>

export type AppCommandName = keyof typeof commands

/** The commands available in the native menus, the command palette and keyboard shortcuts. */
export const APP_COMMANDS: Record<AppCommandName, AppCommand> = commands
export const APP_COMMAND_NAMES = Object.keys(commands) as AppCommandName[]
