/** Electron's entry point under `npm run dev`: runs the development build and handles messages from dev.ts. */
const { app, BrowserWindow } = require('electron')

process.on('message', (message) => {
  if (message === 'quit') app.quit()
  else for (const window of BrowserWindow.getAllWindows()) window.webContents.reloadIgnoringCache()
})
process.on('disconnect', () => app.quit())

require('../.cache/dev/out/main/desktop.cjs')
