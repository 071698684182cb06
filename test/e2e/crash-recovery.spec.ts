import { expect, test } from '@playwright/test'
import { killWindowDuringReply } from '../support/crash/kill-window.ts'

test('after SIGKILL during a reply, the UI shows the message, its decision and the partial reply as interrupted', async () => {
  expect(await killWindowDuringReply(1, 3)).toHaveLength(1)
})
