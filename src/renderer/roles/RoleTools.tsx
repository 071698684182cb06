import type { ReactNode } from 'react'
import { BUILT_IN_TOOLS } from '../../shared/chat/tools.ts'
import type { Role } from '../../shared/routing/roles.ts'
import { useSettings } from '../state/settings.ts'
import { Checkbox } from '../ui/index.ts'

export type RoleToolSelection = Pick<Role, 'tools' | 'mcp_servers'>

interface RoleToolsProps {
  value: RoleToolSelection
  onChange: (change: Partial<RoleToolSelection>) => void
}

export function RoleTools({ value: { tools, mcp_servers: servers }, onChange }: RoleToolsProps): ReactNode {
  const configuredServers = Object.keys(useSettings().mcp_servers)
  const usesAllServers = servers === 'all'
  const selectedServers = usesAllServers ? configuredServers : servers
  return (
    <>
      <CheckboxFieldset title="Tools" hint="All but clarify need a workspace. Writes and commands ask you first.">
        <CheckboxList names={BUILT_IN_TOOLS} selected={tools} onChange={(next) => onChange({ tools: next })} />
      </CheckboxFieldset>
      <CheckboxFieldset
        title="MCP servers"
        hint={configuredServers.length === 0 && 'There are none yet. Add them on the Tools page.'}
      >
        <Checkbox
          checked={usesAllServers}
          onChange={(checked) => onChange({ mcp_servers: checked ? 'all' : configuredServers })}
        >
          All, and any added later
        </Checkbox>
        <CheckboxList
          names={[...new Set([...configuredServers, ...selectedServers])]}
          selected={selectedServers}
          disabled={usesAllServers}
          onChange={(next) => onChange({ mcp_servers: next })}
        />
      </CheckboxFieldset>
    </>
  )
}

function CheckboxFieldset({
  title,
  hint,
  children,
}: {
  title: string
  hint: ReactNode
  children: ReactNode
}): ReactNode {
  return (
    <fieldset>
      <legend className="font-medium">{title}</legend>
      <div className="mt-1.5 flex flex-wrap gap-x-4 gap-y-1.5">{children}</div>
      <p className="mt-1.5 text-faint text-xs empty:hidden">{hint}</p>
    </fieldset>
  )
}

interface CheckboxListProps<Name> {
  names: readonly Name[]
  selected: Name[]
  disabled?: boolean
  onChange: (selected: Name[]) => void
}

function CheckboxList<Name extends string>({
  names,
  selected,
  disabled = false,
  onChange,
}: CheckboxListProps<Name>): ReactNode {
  return names.map((name) => (
    <Checkbox
      key={name}
      checked={selected.includes(name)}
      disabled={disabled}
      onChange={(checked) => onChange(names.filter((other) => (other === name ? checked : selected.includes(other))))}
    >
      {name}
    </Checkbox>
  ))
}
