import { ClipboardPaste, Plug, Plus } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { BUILT_IN_TOOLS } from '../../shared/chat/tools.ts'
import { GrantsSection } from '../prompts/GrantsSection.tsx'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { createSyncedStore } from '../state/synced-store.ts'
import { Badge, Button, Card, EmptyState, Page, Section } from '../ui/index.ts'
import { McpPasteDialog } from './McpPasteDialog.tsx'
import { McpServerCard } from './McpServerCard.tsx'
import { McpServerDialog } from './McpServerDialog.tsx'

const useMcp = createSyncedStore('mcp', callMain('mcp.get'))

const BUILT_IN_TOOL_INFO: Record<(typeof BUILT_IN_TOOLS)[number], { description: string; requiresApproval?: true }> = {
  read: { description: 'Reads a text file or an image' },
  write: { description: 'Creates or replaces a file', requiresApproval: true },
  edit: { description: 'Changes part of a file', requiresApproval: true },
  glob: { description: 'Finds files by name' },
  grep: { description: 'Searches inside files' },
  bash: { description: 'Runs a command, with your own rights', requiresApproval: true },
  clarify: { description: 'Asks you a question' },
}

export function ToolsPage(): ReactNode {
  const servers = useMcp((state) => state?.servers)
  const [dialog, setDialog] = useState<'form' | 'paste' | null>(null)
  const closeDialog = (): void => setDialog(null)
  useEffect(() => void withErrorToast(callMain('mcp.start')), [])
  return (
    <Page title="Tools">
      <Section
        title="MCP servers"
        description="Their tools ask before they run. Choose each role’s servers on the Roles page."
        actions={
          <>
            <Button size="sm" icon={ClipboardPaste} onClick={() => setDialog('paste')}>
              Paste JSON
            </Button>
            <Button size="sm" icon={Plus} onClick={() => setDialog('form')}>
              Add server
            </Button>
          </>
        }
      >
        {servers?.length === 0 && (
          <Card>
            <EmptyState icon={Plug} title="No servers yet">
              A server gives models more tools, such as a browser or a database. Paste the JSON from its instructions.
            </EmptyState>
          </Card>
        )}
        {servers?.map((server) => (
          <McpServerCard key={server.name} server={server} />
        ))}
      </Section>
      <Section
        title="Built-in tools"
        description="All but clarify need a workspace, which you pick in the conversation."
      >
        <Card>
          {BUILT_IN_TOOLS.map((name) => (
            <div key={name} className="flex h-9 items-center gap-4 px-4">
              <span className="w-16 font-mono text-xs">{name}</span>
              <span className="flex-1 text-soft">{BUILT_IN_TOOL_INFO[name].description}</span>
              {BUILT_IN_TOOL_INFO[name].requiresApproval && <Badge>Asks first</Badge>}
            </div>
          ))}
        </Card>
      </Section>
      <GrantsSection />
      {dialog === 'form' && <McpServerDialog onClose={closeDialog} />}
      {dialog === 'paste' && <McpPasteDialog onClose={closeDialog} />}
    </Page>
  )
}
