import { AttachmentStore } from './attachment-store.ts'
import { ConversationStore } from './conversation-store.ts'
import { Database } from './database.ts'
import { LeaseStore } from './lease-store.ts'
import { MessageStore } from './message-store.ts'
import { RouteStateStore } from './route-state-store.ts'

export interface Store {
  database: Database
  conversations: ConversationStore
  messages: MessageStore
  attachments: AttachmentStore
  leases: LeaseStore
  routeStates: RouteStateStore
}

export function openStore(path: string): Store {
  const database = new Database(path)
  return {
    database,
    conversations: new ConversationStore(database),
    messages: new MessageStore(database),
    attachments: new AttachmentStore(database),
    leases: new LeaseStore(database),
    routeStates: new RouteStateStore(database),
  }
}
