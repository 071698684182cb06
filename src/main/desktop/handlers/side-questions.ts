import type { RequestHandlers } from '../../../shared/ipc/define-request.ts'
import type { sideQuestionRequests } from '../../../shared/ipc/side-questions.ts'
import type { App } from '../../app.ts'

export function createSideQuestionHandlers({ sideQuestions }: App): RequestHandlers<typeof sideQuestionRequests> {
  return {
    'side.get': ({ conversationId }) => sideQuestions.panels.getView(conversationId),
    'side.ask': ({ conversationId, text }) => void sideQuestions.askQuestion(conversationId, text),
    'side.stop': ({ conversationId }) => sideQuestions.panels.stop(conversationId),
    'side.dismiss': ({ conversationId }) => sideQuestions.panels.dismissPanel(conversationId),
  }
}
