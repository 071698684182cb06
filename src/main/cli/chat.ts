import { readFile, stat } from 'node:fs/promises'
import { basename } from 'node:path'
import { checkByteSize, MAX_FILE_BYTES } from '../../shared/chat/limits.ts'
import { readAttachment } from '../chat/attachments/read-attachment.ts'
import { resolveWorkspace } from '../chat/workspace.ts'
import { onTerminationSignal } from '../platform/termination-signals.ts'
import type { AttachmentContent } from '../store/attachment-store.ts'
import { requireValidSettings, tryLoadClassifier } from './startup.ts'
import { logStatus, printJson } from './terminal.ts'
import { attachTerminalPrompter } from './terminal-prompter.ts'
import { TurnPrinter } from './turn-printer.ts'
import { withApp } from './with-app.ts'

interface ChatCommandOptions {
  json?: boolean
  conversation?: string
  role?: string
  route?: string
  workspace?: string
  yes?: boolean
  deviceOnly?: boolean
  attach?: string[]
}

async function readAttachmentFile(path: string): Promise<AttachmentContent> {
  const stats = await stat(path).catch(() => null)
  if (!stats?.isFile()) throw new Error(`--attach "${path}": ${stats ? 'not a regular file' : 'no such file'}.`)
  checkByteSize(path, stats.size, MAX_FILE_BYTES)
  return readAttachment(basename(path), await readFile(path))
}

export function runChatCommand(text: string, options: ChatCommandOptions): Promise<void> {
  return withApp(async (app) => {
    const settings = requireValidSettings(app.settings)
    const paths = options.attach ?? []
    const pins = app.chat.validateMessage(
      text,
      {
        role: options.role,
        ...(options.route !== undefined && { route: options.route }),
      },
      paths.length,
    )
    const files: AttachmentContent[] = []
    for (const path of paths) files.push(await readAttachmentFile(path))
    const workspace = options.workspace === undefined ? undefined : resolveWorkspace(options.workspace)
    const { conversations } = app.store
    const existingConversation = options.conversation === undefined ? null : conversations.get(options.conversation)
    await tryLoadClassifier(app.classifier, settings, app.learning)

    const { id } = conversations.update((existingConversation ?? conversations.create()).id, { workspace })
    if (options.deviceOnly) app.findings.setDeviceOnly(id, true)
    const printer = new TurnPrinter()
    const printEvent = options.json ? printJson : printer.printEvent
    const isConversationEmpty = (): boolean => conversations.find(id)?.head === null
    // Filter out `done`: it is printed below, after the message has been processed, for turns and slash commands alike.
    const unsubscribeEvents = app.chat.events.subscribe((event) => event.type !== 'done' && printEvent(event))
    app.hooks.loader.output.subscribe(({ hook, text }) => logStatus(`${hook}: ${text.trimEnd()}`))
    const detachPrompter = attachTerminalPrompter(app.prompts, {
      yes: options.yes === true,
      onPrompt: (prompt) => options.json && printJson({ type: 'prompt', conversation: id, prompt }),
    })
    const abortTurn = (): void => void Promise.all([app.chat.close(), app.sideQuestions.close()])
    onTerminationSignal(abortTurn)
    process.stdout.once('error', abortTurn)
    try {
      const attachments = files.map((file) => app.chat.attachments.storeInDraft(id, file))
      const doneEvent = await app.chat.sendMessage(id, text, pins, attachments)
      printEvent({ ...doneEvent, conversation: isConversationEmpty() ? '' : id })
      if (doneEvent.error && !printer.hasPrintedError(doneEvent.error)) throw new Error(doneEvent.error)
      if (doneEvent.error) process.exitCode = 1
      else if (doneEvent.outcome === 'stopped') process.exitCode = 130
    } finally {
      unsubscribeEvents()
      detachPrompter()
      app.hooks.errors.subscribe((hookError) => logStatus(hookError.text))
      if (isConversationEmpty()) conversations.delete(id)
    }
  })
}
