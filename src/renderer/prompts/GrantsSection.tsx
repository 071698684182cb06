import { type ReactNode, useEffect, useState } from 'react'
import { type ApprovalGrant, escapeInvisibleCharacters } from '../../shared/chat/prompts.ts'
import { getConversationTitle, useConversations } from '../state/conversations.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { Button, Card, formatTime, Section } from '../ui/index.ts'

export function GrantsSection(): ReactNode {
  const [grants, setGrants] = useState<ApprovalGrant[]>()
  useEffect(() => {
    const loadGrants = (): void => void withErrorToast(callMain('grants.list')).then(setGrants)
    loadGrants()
    return window.turnout.on('conversations', loadGrants)
  }, [])
  const revokeGrant = async (id: number): Promise<void> => {
    await callMain('grants.revoke', { id })
    setGrants(await callMain('grants.list'))
  }
  return (
    <Section title="Grants" description="What you have allowed to run without asking.">
      <Card>
        {grants?.length === 0 && <p className="px-4 py-3 text-faint">None. Every change and command asks first.</p>}
        {grants?.map((grant) => (
          <GrantRow key={grant.id} grant={grant} onRevoke={() => withErrorToast(revokeGrant(grant.id))} />
        ))}
      </Card>
    </Section>
  )
}

function GrantRow({ grant, onRevoke }: { grant: ApprovalGrant; onRevoke: () => void }): ReactNode {
  const title = useConversations((conversations) =>
    getConversationTitle(conversations?.find(({ id }) => id === grant.conversation)),
  )
  const subject = grant.kind === 'files' ? 'File changes' : escapeInvisibleCharacters(grant.subject)
  const details = [
    grant.conversation === null ? 'Always' : `Only in “${title}”`,
    escapeInvisibleCharacters(grant.workspace ?? 'No workspace'),
    formatTime(grant.createdAt),
  ]
  return (
    <div className="flex items-center gap-6 px-4 py-3">
      <div className="wrap-anywhere min-w-0 flex-1">
        <p
          className={grant.kind === 'files' ? 'font-medium' : 'max-h-24 overflow-y-auto whitespace-pre-wrap font-mono'}
        >
          {subject}
        </p>
        <p className="text-faint text-xs">{details.join(' · ')}</p>
      </div>
      <Button size="sm" aria-label={`Revoke ${subject}`} onClick={onRevoke}>
        Revoke
      </Button>
    </div>
  )
}
