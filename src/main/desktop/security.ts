import { readFileSync } from 'node:fs'
import { extname, join } from 'node:path'
import { app, protocol, session, shell } from 'electron'

const SCHEME = 'turnout'
export const APP_URL = `${SCHEME}://app/`

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // KaTeX and the syntax highlighter generate inline styles.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')

/** Allowlist of the file extensions served to the renderer, with their media types. */
const MEDIA_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.woff2': 'font/woff2',
}

/**
 * Registers the app scheme and blocks navigation, webviews and new windows. Must be called before Electron's `ready`
 * event.
 */
export function restrictWebContents(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ])
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-frame-navigate', (event) => {
      if (event.url !== APP_URL || !event.isMainFrame) event.preventDefault()
    })
    contents.on('will-attach-webview', (event) => event.preventDefault())
    contents.setWindowOpenHandler(({ url }) => {
      if (/^(https?|mailto):$/.test(URL.parse(url)?.protocol ?? '')) void shell.openExternal(url).catch(() => {})
      return { action: 'deny' }
    })
  })
}

/** Returns a network error unless `url` names a file in `directory` with an extension in `MEDIA_TYPES`. */
function createFileResponse(directory: string, url: string): Response {
  // URL parsing removes `..` segments and `pathname` is not percent-decoded, so `path` cannot escape `directory`.
  const { pathname } = new URL(url)
  const path = join(directory, pathname === '/' ? 'index.html' : pathname)
  const mediaType = MEDIA_TYPES[extname(path)]
  if (!mediaType || !url.startsWith(APP_URL)) return Response.error()
  try {
    // The files are small. An asynchronous read would take several event loop turns while the renderer waits.
    return new Response(readFileSync(path), {
      headers: { 'content-type': mediaType, 'content-security-policy': CONTENT_SECURITY_POLICY },
    })
  } catch {
    return Response.error()
  }
}

/**
 * Serves the renderer's files from `directory`, blocks network requests, and denies every permission except clipboard
 * writes. Resolves once the renderer has requested its script and its stylesheet.
 */
export function serveRendererFiles(directory: string): Promise<void> {
  const startupFilesRequested = Promise.withResolvers<void>()
  const pendingExtensions = new Set(['.js', '.css'])
  protocol.handle(SCHEME, ({ url }) => {
    if (pendingExtensions.delete(extname(url)) && pendingExtensions.size === 0) startupFilesRequested.resolve()
    return createFileResponse(directory, url)
  })
  const { defaultSession } = session
  const isPermissionAllowed = (permission: string): boolean => permission === 'clipboard-sanitized-write'
  defaultSession.setPermissionRequestHandler((_contents, permission, callback) =>
    callback(isPermissionAllowed(permission)),
  )
  defaultSession.setPermissionCheckHandler((_contents, permission) => isPermissionAllowed(permission))
  const remoteUrlFilter = { urls: ['http://*/*', 'https://*/*', 'ws://*/*', 'wss://*/*'] }
  defaultSession.webRequest.onBeforeRequest(remoteUrlFilter, (_details, callback) => callback({ cancel: true }))
  // Except on macOS, the spell checker downloads dictionaries from Google, so it is disabled.
  if (process.platform !== 'darwin') {
    defaultSession.setSpellCheckerLanguages([])
    defaultSession.setSpellCheckerEnabled(false)
  }
  return startupFilesRequested.promise
}
