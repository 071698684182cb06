import { dialog } from 'electron'
import type { chatRequests } from '../../../shared/ipc/chat.ts'
import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { App } from '../../app.ts'
import { readAttachment } from '../../chat/attachments/read-attachment.ts'
import { isDirectory, resolveWorkspace } from '../../chat/workspace.ts'
import { getLastPage } from '../../store/message-tree.ts'
import { pushToRenderer } from '../ipc.ts'

const MAX_RECENT_WORKSPACES = 8

export function createChatHandlers({ store, chat }: App): RequestHandlers<typeof chatRequests> {
  const { conversations } = store
  chat.restoredDrafts.subscribe((restoredDraft) => pushToRenderer('restoredDraft', restoredDraft))
  const notifyListChanged = <Result>(result: Result): Result => {
    pushToRenderer('conversations', { isExternal: false })
    return result
  }
  return {
    'conversations.list': ({ limit }) => conversations.list(limit),
    'conversations.getChanges': ({ since }) => conversations.getChangesSince(since),
    'conversations.pin': ({ id, pinned }) => notifyListChanged(conversations.setPinned(id, pinned)),
    'conversations.create': ({ pins, workspace }) =>
      notifyListChanged(conversations.create(pins, workspace ? resolveWorkspace(workspace) : null)),
    'conversations.open': ({ id, newestOnly }) => {
      const view = chat.getView(id)
      return view && newestOnly ? { ...view, messages: getLastPage(view.messages) } : view
    },
    'conversations.update': ({ id, workspace, pins, ...changes }) => {
      if (workspace !== undefined && store.leases.getHolderTurnId(id) !== null) {
        throw new Error('Wait for the run, or stop it, to change the workspace.')
      }
      if (pins) chat.setPins(id, pins)
      const conversation = conversations.update(id, { ...changes, workspace: workspace && resolveWorkspace(workspace) })
      return changes.title === undefined ? conversation : notifyListChanged(conversation)
    },
    'workspaces.selectDirectory': async () => {
      const { filePaths } = await dialog.showOpenDialog({
        title: 'Choose a workspace',
        properties: ['openDirectory', 'createDirectory'],
      })
      return filePaths[0] ?? null
    },
    'workspaces.listRecent': () => conversations.listRecentWorkspaces(MAX_RECENT_WORKSPACES).filter(isDirectory),
    'conversations.delete': async ({ id }) => notifyListChanged(await chat.deleteConversation(id)),
    'conversations.restore': ({ id }) => notifyListChanged(conversations.restore(id)),
    'conversations.showVersion': ({ messageId }) => chat.showVersion(messageId),
    'attachments.listDraft': ({ conversationId }) => chat.attachments.listDraftAttachments(conversationId),
    'attachments.add': async ({ conversationId, name, bytes }) =>
      void chat.attachments.storeInDraft(conversationId, await readAttachment(name, bytes)),
    'attachments.preview': async ({ name, bytes }) => {
      const { mediaType, content } = await readAttachment(name, bytes)
      return { mediaType, content: new Uint8Array(content) }
    },
    'attachments.store': async ({ conversationId, name, bytes }) =>
      chat.attachments.storeEditAttachment(conversationId, await readAttachment(name, bytes)),
    'attachments.remove': ({ conversationId, attachments }) =>
      chat.attachments.removeFromDraft(conversationId, attachments),
    'attachments.moveDraft': ({ conversationId }) => {
      const files = chat.attachments.listDraftAttachments(null)
      chat.attachments.addToDraft(conversationId, files)
      chat.attachments.removeFromDraft(null, files)
    },
    'attachments.read': ({ id }) => {
      const content = chat.attachments.readContent(id)
      return content && new Uint8Array(content)
    },
    'turn.send': ({ conversationId, text, attachments }) =>
      void chat.sendMessage(conversationId, text, {}, attachments),
    'turn.redo': async ({ messageId, ...changes }) => void (await chat.regenerateReply(messageId, changes)),
    'turn.stop': ({ conversationId }) => chat.stopTurn(conversationId),
    'turn.cancelQueued': ({ turnId, toDraft }) => chat.cancelQueuedMessage(turnId, toDraft),
    'turn.setFeedback': ({ messageId, feedback }) => chat.setFeedback(messageId, feedback),
  }
}
