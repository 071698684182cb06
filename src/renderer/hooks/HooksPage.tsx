import { FolderOpen, Plus, Webhook } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { HookDirectoryState, HookExample } from '../../shared/chat/hooks.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { useNavigation } from '../state/navigation.ts'
import { createSyncedStore } from '../state/synced-store.ts'
import { Button, Callout, Card, EmptyState, Menu, MenuItem, Page, Section } from '../ui/index.ts'
import { HookRow } from './HookRow.tsx'

/** Above this file count, a file's load error can be off screen, so a summary warning is displayed. */
const MAX_VISIBLE_FILES = 4

const useHookDirectories = createSyncedStore('hooks', callMain('hooks.get'))

export function HooksPage(): ReactNode {
  const directories = useHookDirectories()
  const conversationId = useNavigation((navigation) => navigation.conversationId)
  useEffect(() => void withErrorToast(callMain('hooks.scan', { conversationId })), [conversationId])
  return (
    <Page title="Hooks">
      {directories?.map((directory) => (
        <HookDirectorySection key={directory.path} directory={directory} />
      ))}
    </Page>
  )
}

function HookDirectorySection({ directory }: { directory: HookDirectoryState }): ReactNode {
  const { workspace, errorMessage, files } = directory
  const blockingFileNames = files.filter(({ status }) => status === 'blocking').map(({ name }) => name)
  return (
    <Section
      title={workspace === null ? 'Your hooks' : `In ${workspace.split(/[/\\]/).at(-1)}`}
      description={
        workspace === null ? (
          'They run in every conversation, in this order, and reload when saved.'
        ) : (
          <span className="wrap-anywhere">{directory.path}</span>
        )
      }
      actions={
        <>
          <Button size="sm" icon={FolderOpen} onClick={() => withErrorToast(callMain('hooks.reveal', { workspace }))}>
            Open folder
          </Button>
          {workspace === null && <ExampleMenu installed={files.map(({ name }) => name)} />}
        </>
      }
    >
      {blockingFileNames.length > 0 && files.length > MAX_VISIBLE_FILES && (
        <Callout tone="warning">No tool runs while these can’t be loaded: {blockingFileNames.join(', ')}.</Callout>
      )}
      {errorMessage && <Callout tone="danger">{errorMessage}</Callout>}
      <Card>
        {files.map((file) => (
          <HookRow key={file.id} file={file} />
        ))}
        {files.length === 0 && (
          <EmptyState icon={Webhook} title="No hooks yet">
            A hook is a TypeScript file that can guard tools, shape a run or watch what happens. Add an example, or put
            your own file in the folder.
          </EmptyState>
        )}
      </Card>
    </Section>
  )
}

function ExampleMenu({ installed }: { installed: string[] }): ReactNode {
  const [examples, setExamples] = useState<HookExample[]>()
  useEffect(() => void withErrorToast(callMain('hooks.listExamples')).then(setExamples), [])
  return (
    <Menu
      align="end"
      trigger={
        <Button size="sm" icon={Plus}>
          Add example
        </Button>
      }
    >
      {examples?.map(({ name, description }) => (
        <MenuItem
          key={name}
          hint={description}
          disabled={installed.includes(name)}
          onSelect={() => withErrorToast(callMain('hooks.installExample', { name }))}
        >
          {name}
        </MenuItem>
      ))}
    </Menu>
  )
}
