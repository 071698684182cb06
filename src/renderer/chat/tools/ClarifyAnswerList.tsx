import type { ReactNode } from 'react'
import { formatCode } from '../../ui/index.ts'
import type { ClarifyAnswers } from './tool-call-display.ts'

/** Visible even while the tool call is collapsed, because the user's answers are part of the conversation. */
export function ClarifyAnswerList({ answers }: { answers: ClarifyAnswers }): ReactNode {
  return (
    <dl className="wrap-anywhere mr-2 mb-1.5 ml-3.5 flex flex-col gap-1.5 whitespace-pre-wrap border-l pl-3.75">
      {answers.responses.map(({ question, status, user_response: answer }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a tool result is immutable
        <div key={index} dir="auto">
          <dt className="text-faint">{question}</dt>
          <dd className={answer ? 'font-medium' : 'text-faint italic'}>
            {answer ? [answer].flat().join(', ') : formatCode(status)}
          </dd>
        </div>
      ))}
    </dl>
  )
}
