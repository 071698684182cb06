import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { searchRequests } from '../../../shared/ipc/search.ts'
import type { App } from '../../app.ts'
import { searchConversations } from '../../store/search.ts'

export function createSearchHandlers({ store }: App): RequestHandlers<typeof searchRequests> {
  return { 'search.find': ({ query, limit }) => searchConversations(store.database, query, limit) }
}
