import { type BrowserWindow, type ContextMenuParams, clipboard, Menu, type MenuItemConstructorOptions } from 'electron'

function buildMenuGroups({ webContents }: BrowserWindow, params: ContextMenuParams): MenuItemConstructorOptions[][] {
  const roles = params.isEditable
    ? (['cut', 'copy', 'paste', 'selectAll'] as const)
    : params.selectionText && ['copy' as const]
  return [
    params.dictionarySuggestions.map((word) => ({ label: word, click: () => webContents.replaceMisspelling(word) })),
    params.linkURL ? [{ label: 'Copy Link', click: () => clipboard.writeText(params.linkURL) }] : [],
    params.hasImageContents ? [{ label: 'Copy Image', click: () => webContents.copyImageAt(params.x, params.y) }] : [],
    roles ? roles.map((role) => ({ role })) : [],
  ]
}

/** Registers a browser-style context menu for text, links and images in `window`. */
export function registerContextMenu(window: BrowserWindow): void {
  window.webContents.on('context-menu', (_event, params) => {
    const items = buildMenuGroups(window, params)
      .filter((group) => group.length > 0)
      .flatMap((group) => [{ type: 'separator' } as const, ...group])
    if (items.length > 0) Menu.buildFromTemplate(items.slice(1)).popup({ window })
  })
}
