import type { JudgeQueryKind, JudgeQueryTypes, JudgeRequest } from '../../../shared/routing/judge-request.ts'
import type { ChatMessage } from '../../llm/chat-types.ts'
import { createAdvisorQuery } from './advisor-query.ts'
import { createEscalationQuery } from './escalation-query.ts'
import { createForecastQuery } from './forecast-query.ts'
import type { JudgeCallOptions, JudgeClient } from './judge-client.ts'
import type { JudgeQuery } from './judge-query.ts'

/** Dependencies and options for one judge request. */
export interface JudgeContext {
  judgeClient: JudgeClient
  /** Returns the transcript, followed by the reply under review, if any. Called only if a judge is available. */
  getMessages(): readonly ChatMessage[]
  /** Number of turns in the current task. */
  turnCount: number
  callOptions: Omit<JudgeCallOptions, 'judge' | 'timeoutSeconds'>
}

const QUERY_FACTORIES: {
  [Kind in JudgeQueryKind]: (
    parameters: JudgeQueryTypes[Kind]['parameters'],
    messages: readonly ChatMessage[],
    turnCount: number,
  ) => JudgeQuery<JudgeQueryTypes[Kind]['verdict']>
} = {
  forecast: createForecastQuery,
  escalation: ({ phase }, messages, turnCount) => createEscalationQuery(phase, messages, turnCount),
  advisor: ({ maxChars }, messages, turnCount) => createAdvisorQuery(messages, { turnCount, maxChars }),
}

/** Sends the query that `request` describes, and returns the outcome of `request.onResult`. */
export async function executeJudgeRequest<Outcome, Kind extends JudgeQueryKind>(
  { judgeClient, getMessages, turnCount, callOptions }: JudgeContext,
  request: JudgeRequest<Outcome, Kind>,
): Promise<Outcome> {
  const { judge, judge_timeout: timeoutSeconds } = request.judgeOptions
  let query: JudgeQuery<JudgeQueryTypes[Kind]['verdict']> | undefined
  const result = await judgeClient.requestVerdict(
    () => {
      query = QUERY_FACTORIES[request.kind](request.parameters, getMessages(), turnCount)
      return query
    },
    { ...callOptions, judge, timeoutSeconds },
  )
  return request.onResult(result, { omittedChars: query?.omittedChars ?? 0, aborted: callOptions.signal.aborted })
}
