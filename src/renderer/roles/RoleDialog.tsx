import { type ReactNode, useState } from 'react'
import { BUILT_IN_TOOLS } from '../../shared/chat/tools.ts'
import type { Role } from '../../shared/routing/roles.ts'
import type { RoleSettings } from '../../shared/settings/settings.ts'
import { ParameterFields } from '../parameters/ParameterFields.tsx'
import { type ParameterForm, parseParameterForm, toParameterForm } from '../parameters/parameter-form.ts'
import { RoutePicker } from '../routes/RoutePicker.tsx'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { useSettings } from '../state/settings.ts'
import { showToast } from '../state/toasts.ts'
import { Field, Input, Textarea, validateNewName } from '../ui/index.ts'
import { SaveDialog } from '../ui/SaveDialog.tsx'
import { type RoleToolSelection, RoleTools } from './RoleTools.tsx'

type RoleForm = Record<'name' | 'description' | 'examples' | 'system_prompt' | 'route', string>

const ALL_TOOLS: RoleToolSelection = { tools: [...BUILT_IN_TOOLS], mcp_servers: 'all' }

function toRoleForm(role: Role | null): RoleForm {
  if (!role) return { name: '', description: '', examples: '', system_prompt: '', route: 'auto' }
  return { ...role, examples: role.examples.join('\n') }
}

/**
 * Returns only the fields that differ from `initialForm`, so that the other fields continue to inherit their defaults.
 */
function getChangedFields(form: RoleForm, initialForm: RoleForm): RoleSettings {
  const role: RoleSettings = {}
  for (const key of ['description', 'system_prompt', 'route'] as const) {
    if (form[key] !== initialForm[key]) role[key] = form[key]
  }
  // An undefined value deletes the key, which restores the default.
  if (role.system_prompt?.trim() === '') role.system_prompt = undefined
  if (form.examples !== initialForm.examples)
    role.examples = form.examples.split('\n').flatMap((line) => line.trim() || [])
  return role
}

async function removeRole({ name, ...role }: Role): Promise<void> {
  await callMain('roles.remove', { name })
  showToast(`Removed ${name}`, {
    action: { label: 'Undo', onClick: () => withErrorToast(callMain('roles.save', { name, role })) },
  })
}

/** Edits `role`, or adds a role if `role` is `null`. */
export function RoleDialog({ role, onClose }: { role: Role | null; onClose: () => void }): ReactNode {
  const { roles, routes } = useSettings()
  const [form, setForm] = useState(toRoleForm(role))
  const [toolEdits, setToolEdits] = useState<Partial<RoleToolSelection>>({})
  const [parameterEdits, setParameterEdits] = useState<ParameterForm | null>(null)
  const [wasSubmitted, setWasSubmitted] = useState(false)
  // Snapshot the names on mount; otherwise the new name would fail validation as a duplicate once saved.
  const [existingNames] = useState(roles.map((other) => other.name))
  const name = form.name.trim()
  const nameError = role ? undefined : validateNewName(name, existingNames, 'role')
  const descriptionError = form.description.trim() ? undefined : 'Say what this role is for.'
  const parameterForm = parameterEdits ?? toParameterForm(role?.parameters ?? {})
  const { parameters, errors: parameterErrors } = parseParameterForm(parameterForm)

  const saveRole = (): false | Promise<unknown> => {
    setWasSubmitted(true)
    if (nameError || descriptionError || !parameters) return false
    const changes = { ...getChangedFields(form, toRoleForm(role)), ...toolEdits, ...(parameterEdits && { parameters }) }
    return callMain('roles.save', { name, role: changes })
  }
  const bindField = (
    key: keyof RoleForm,
  ): { value: string; onChange: (event: { target: { value: string } }) => void } => ({
    value: form[key],
    onChange: (event) => setForm({ ...form, [key]: event.target.value }),
  })

  return (
    <SaveDialog
      wide
      title={role ? `Edit ${role.name}` : 'Add a role'}
      onClose={onClose}
      onSave={saveRole}
      removeButton={role && { buttonLabel: 'Remove', onClick: () => removeRole(role) }}
    >
      {!role && (
        <Field label="Name" error={wasSubmitted ? nameError : null}>
          <Input placeholder="legal-worker" {...bindField('name')} />
        </Field>
      )}
      <Field
        label="Description"
        hint="The subjects that it takes. The router reads this."
        error={wasSubmitted ? descriptionError : null}
      >
        <Textarea placeholder={role ? '' : 'Contracts, licences and data protection'} {...bindField('description')} />
      </Field>
      <Field label="Examples" hint="Optional. Messages that belong here, one on each line.">
        <Textarea placeholder={role ? '' : 'Can I use GPL code in a paid app?'} {...bindField('examples')} />
      </Field>
      <Field
        label="System prompt"
        hint={role ? 'Empty it to restore the default.' : 'Optional. Left empty, it is made from the description.'}
      >
        <Textarea {...bindField('system_prompt')} />
      </Field>
      <RoutePicker routes={routes} value={form.route} onChange={(route) => setForm({ ...form, route })} />
      <ParameterFields form={parameterForm} errors={wasSubmitted ? parameterErrors : {}} onChange={setParameterEdits} />
      <RoleTools
        value={{ ...(role ?? ALL_TOOLS), ...toolEdits }}
        onChange={(change) => setToolEdits({ ...toolEdits, ...change })}
      />
    </SaveDialog>
  )
}
