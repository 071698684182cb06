import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { promptRequests } from '../../../shared/ipc/prompts.ts'
import type { App } from '../../app.ts'

export function createPromptHandlers({ prompts }: App): RequestHandlers<typeof promptRequests> {
  return {
    'prompts.list': () => prompts.pending,
    'prompts.answer': ({ id, questionIndex, selectedIndexes, text }) =>
      prompts.answerQuestion(id, questionIndex, selectedIndexes, text),
    'prompts.dismiss': ({ id }) => prompts.dismissPrompt(id),
    'prompts.allow': ({ id, scope }) => prompts.allowCall(id, scope),
    'prompts.deny': ({ id, reason }) => prompts.denyCall(id, reason),
    'grants.list': () => prompts.grants.list(),
    'grants.revoke': ({ id }) => prompts.grants.revoke(id),
  }
}
