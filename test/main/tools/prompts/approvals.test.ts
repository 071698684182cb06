import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { purgeExpiredConversations } from '../../../../src/main/store/purge.ts'
import { createWriteTool } from '../../../../src/main/tools/workspace/write-tools.ts'
import { formatApprovalArguments } from '../../../../src/shared/chat/prompts.ts'
import { createPromptQueue } from '../../../support/prompt-queue.ts'
import { createTempDirectory } from '../../../support/temp-directory.ts'

const createBashRequest = (command) => ({ tool: 'bash', args: { command } })
const createWriteRequest = (path) => ({
  tool: 'write',
  args: { path, content: '' },
  diff: `--- ${path}\n+++ ${path}\n`,
})

function setUpGrant(request, scope, settings = {}) {
  const queue = createPromptQueue(settings)
  void queue.requestApproval(request)
  queue.prompts.allowCall(queue.getLatestPromptId(), scope)
  const requiresApproval = (nextRequest, overrides = {}) => {
    void queue.requestApproval(nextRequest, overrides)
    return queue.prompts.cancelPrompts(overrides.conversationId ?? 'a') === 1
  }
  return { ...queue, requiresApproval }
}

test.each([
  ['once', true, true],
  ['conversation', false, true],
  ['always', false, false],
])(
  'after scope "%s", requiresApproval is %s in the same conversation and %s in another',
  (scope, expectedInSameConversation, expectedInOtherConversation) => {
    const { requiresApproval } = setUpGrant(createBashRequest('npm test'), scope)
    expect([
      requiresApproval(createBashRequest('npm test')),
      requiresApproval(createBashRequest('npm test'), { conversationId: 'b' }),
    ]).toEqual([expectedInSameConversation, expectedInOtherConversation])
    expect(requiresApproval(createBashRequest('npm test'), { workspace: createTempDirectory() })).toBe(true)
  },
)

test('a command grant matches only the identical command', () => {
  const { requiresApproval } = setUpGrant(createBashRequest('npm test'), 'always')
  for (const suffix of ['; ls', ' && ls', ' $(ls)', '\nls', ' > out', 's'])
    expect(requiresApproval(createBashRequest(`npm test${suffix}`))).toBe(true)
  expect(requiresApproval(createWriteRequest('a.txt'))).toBe(true)
})

test('a file grant excludes hidden paths, including symlink targets', async () => {
  const { requiresApproval, workspace, requestApproval, prompts, getLatestPromptId } = setUpGrant(
    createWriteRequest('a.txt'),
    'always',
  )
  mkdirSync(join(workspace, '.git'))
  symlinkSync(join(workspace, '.git'), join(workspace, 'link'), 'junction')
  const requiresWriteApproval = async (path) =>
    requiresApproval(
      (await createWriteTool(createTempDirectory()).prepareCall({ path, content: 'x' }, { workspace })).approval,
    )
  for (const path of ['./src/b.txt', join(workspace, 'é.txt')]) expect(await requiresWriteApproval(path)).toBe(false)
  for (const path of ['.git/config', 'src/.env', 'link/hooks/é']) expect(await requiresWriteApproval(path)).toBe(true)
  void requestApproval(createWriteRequest('.env'))
  expect(() => prompts.allowCall(getLatestPromptId(), 'always')).toThrow('only be allowed once')
})

test("an MCP grant covers one tool and does not apply after the server's command changes", () => {
  const call = { tool: 'notes_find', server: 'notes', args: {} }
  const { requiresApproval, settings } = setUpGrant(call, 'always', { mcp_servers: { notes: { command: 'one' } } })
  expect([requiresApproval({ ...call, args: { q: 1 } }), requiresApproval({ ...call, tool: 'notes_erase' })]).toEqual([
    false,
    true,
  ])
  settings.current.mcp_servers.notes.command = 'two'
  expect(requiresApproval(call)).toBe(true)
})

test('a new grant resolves the pending approvals that it covers', async () => {
  const { prompts, requestApproval } = createPromptQueue()
  const covered = [requestApproval(createWriteRequest('a')), requestApproval(createWriteRequest('b'))]
  void requestApproval(createBashRequest('ls'))
  void requestApproval(createWriteRequest('c'), { conversationId: 'b' })
  prompts.allowCall(prompts.pending[0].id, 'conversation')
  expect(await Promise.all(covered)).toEqual([{ granted: true }, { granted: true }])
  expect(prompts.pending).toHaveLength(2)
})

test('a call requires approval again after its grant is revoked', () => {
  const { prompts, requiresApproval } = setUpGrant(createBashRequest('ls'), 'always')
  prompts.grants.revoke(prompts.grants.list()[0].id)
  expect(requiresApproval(createBashRequest('ls'))).toBe(true)
})

test('deleting a conversation deletes its grants', () => {
  const { prompts, store } = setUpGrant(createBashRequest('ls'), 'conversation')
  store.conversations.delete('a')
  expect(prompts.grants.list()).toEqual([])
  purgeExpiredConversations(store.database, Date.now() + 120_000)
  expect(store.database.all('SELECT * FROM grants')).toEqual([])
})

test('a denial includes its reason, an abort yields stopped, and neither composer text nor a late approval creates a grant', async () => {
  const { prompts, requestApproval, getLatestPromptId, abortController } = createPromptQueue()
  const denied = requestApproval(createBashRequest('ls'))
  expect(prompts.handleComposerText('a', '1')).toBe(false)
  prompts.denyCall(getLatestPromptId(), 'use glob')
  expect(await denied).toMatchObject({ outcome: 'denied', content: expect.stringContaining('use glob') })
  const stopped = requestApproval(createBashRequest('ls'))
  const id = getLatestPromptId()
  abortController.abort()
  expect(prompts.allowCall(id, 'always')).toBe(false)
  expect(await stopped).toMatchObject({ outcome: 'stopped' })
  expect(prompts.grants.list()).toEqual([])
})

test('escapes invisible characters in displayed arguments', () => {
  expect(formatApprovalArguments(createBashRequest('a\u202e\r\u00a0é b\n'))).toEqual([
    ['command', 'a⟨U+202E⟩⟨U+000D⟩⟨U+00A0⟩é b\n'],
  ])
})
