import { expect, test } from 'vitest'
import { startTestGateway } from '../../support/gateway.ts'

async function sendMessages(texts) {
  const { postRequest, getLabels } = await startTestGateway({ reply: () => 'A reply.' })
  const messages = []
  for (const content of texts) {
    messages.push({ role: 'user', content })
    const response = await postRequest('/v1/chat/completions', { model: 'auto', messages })
    messages.push((await response.json()).choices[0].message)
  }
  return (await getLabels()).map(({ reason, feedback }) => [reason, feedback])
}

test('a complaint rejects the last turn of the task, skipping thanks', async () => {
  expect(await sendMessages(['Add 2 and 2', 'thanks', "that's wrong", 'still wrong', 'and 3?'])).toEqual([
    ['easy_turn', 'rejected'],
    ['small_talk', null],
    ['complaint', 'rejected'],
    ['complaint', null],
    ['after_complaint', null],
  ])
})

test('a complaint with no reply before labels nothing', async () => {
  expect(await sendMessages(['think harder'])).toEqual([['complaint', null]])
})

test('a history that the gateway has not routed resumes its task after repeated thanks', async () => {
  const history = ['A hard proof', 'thanks', 'thanks', 'thanks', 'thanks'].flatMap((content) => [
    { role: 'user', content },
    { role: 'assistant', content: 'A reply.' },
  ])
  const { postRequest, calls } = await startTestGateway()
  const messages = [...history, { role: 'user', content: 'and the tests?' }]
  await (await postRequest('/v1/chat/completions', { model: 'auto', messages })).text()
  expect(calls.at(-1)).toMatchObject({ tier: 'capable', reason: 'continuation' })
})
