import { join } from 'node:path'
import { app, BrowserWindow } from 'electron'

app.setPath('userData', join(process.env.TURNOUT_HOME, 'empty-window'))
app
  .whenReady()
  .then(() => new BrowserWindow({ width: 1180, height: 800 }).loadFile(join(import.meta.dirname, 'index.html')))
