export const IS_MAC = window.turnout.platform === 'darwin'

const MAC_KEY_SYMBOLS: Record<string, string> = { Cmd: '⌘', Ctrl: '⌃', Shift: '⇧', Tab: '⇥', Enter: '↩' }

function parseAccelerator(accelerator: string): string[] {
  return accelerator.replace('CmdOrCtrl', IS_MAC ? 'Cmd' : 'Ctrl').split('+')
}

/** Formats an Electron `accelerator` in the current platform's notation. */
export function formatAccelerator(accelerator: string): string {
  const keys = parseAccelerator(accelerator)
  return IS_MAC ? keys.map((key) => MAC_KEY_SYMBOLS[key] ?? key).join('') : keys.join(' ')
}

export function matchesAccelerator(event: KeyboardEvent, accelerator: string | undefined): boolean {
  if (!accelerator) return false
  const keys = parseAccelerator(accelerator)
  return (
    event.key.toLowerCase() === keys.at(-1)?.toLowerCase() &&
    event.metaKey === keys.includes('Cmd') &&
    event.ctrlKey === keys.includes('Ctrl') &&
    event.shiftKey === keys.includes('Shift') &&
    !event.altKey
  )
}
