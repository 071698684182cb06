import { Menu, type MenuItemConstructorOptions } from 'electron'
import { APP_COMMANDS, type AppCommandName } from '../../shared/ipc/app-commands.ts'
import { pushToRendererAfterLoad } from './ipc.ts'

const SEPARATOR = { type: 'separator' } as const

function toTitleCase(label: string): string {
  return label.replace(/\b(?!(?:a|as|or|from)\b)[a-z]/g, (letter) => letter.toUpperCase())
}

/**
 * Sets the application menu. Each command calls `showWindow` first, because on macOS the menu remains available after
 * the window closes.
 */
export function installMenu(showWindow: () => void): void {
  const isMac = process.platform === 'darwin'
  const runCommand = (name: AppCommandName): void => {
    showWindow()
    pushToRendererAfterLoad('menu', name)
  }
  const createMenuItem = (name: AppCommandName, suffix: '' | '…' = ''): MenuItemConstructorOptions => {
    const { label, keys } = APP_COMMANDS[name]
    return {
      id: name,
      label: toTitleCase(label) + suffix,
      ...(keys && { accelerator: keys }),
      click: () => runCommand(name),
    }
  }
  const macMenu: MenuItemConstructorOptions = {
    label: 'Turnout',
    submenu: [
      { role: 'about' },
      SEPARATOR,
      createMenuItem('settings', '…'),
      SEPARATOR,
      { role: 'services' },
      SEPARATOR,
      { role: 'hide' },
      { role: 'hideOthers' },
      { role: 'unhide' },
      SEPARATOR,
      { role: 'quit' },
    ],
  }
  const template: MenuItemConstructorOptions[] = [
    ...(isMac ? [macMenu] : []),
    {
      label: '&File',
      submenu: [
        createMenuItem('new_conversation'),
        SEPARATOR,
        createMenuItem('import_chatgpt', '…'),
        createMenuItem('back_up', '…'),
        createMenuItem('restore', '…'),
        SEPARATOR,
        ...(isMac ? [] : [createMenuItem('settings', '…')]),
        { role: isMac ? 'close' : 'quit' },
      ],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        createMenuItem('palette', '…'),
        createMenuItem('search', '…'),
        createMenuItem('sidebar'),
        SEPARATOR,
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        // Also bind `=`, because `+` requires Shift on most keyboard layouts.
        { role: 'zoomIn', accelerator: 'CmdOrCtrl+=', visible: false },
        { role: 'zoomOut' },
        SEPARATOR,
        { role: 'togglefullscreen' },
        { role: 'reload' },
        { role: 'toggleDevTools' },
      ],
    },
    {
      label: '&Conversation',
      submenu: [
        createMenuItem('next_conversation'),
        createMenuItem('previous_conversation'),
        SEPARATOR,
        createMenuItem('copy_reply'),
        createMenuItem('regenerate'),
        createMenuItem('edit_message'),
        SEPARATOR,
        createMenuItem('rename', '…'),
        createMenuItem('pin'),
        createMenuItem('export_markdown', '…'),
        createMenuItem('export_json', '…'),
        SEPARATOR,
        createMenuItem('delete'),
        createMenuItem('undo_delete'),
      ],
    },
    { role: 'windowMenu' },
    { role: 'help', submenu: [createMenuItem('shortcuts'), ...(isMac ? [] : [{ role: 'about' } as const])] },
  ]
  Menu.setApplicationMenu(Menu.buildFromTemplate(template))
}
