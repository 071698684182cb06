import type { ReactNode } from 'react'
import type { Role } from '../../shared/routing/roles.ts'
import { MAX_TEMPERATURE, REASONING_LEVELS } from '../../shared/settings/generation-parameters.ts'
import { Field, Input, Select } from '../ui/index.ts'
import type { ParameterErrors, ParameterForm, ParameterName } from './parameter-form.ts'

const NUMBER_FIELDS = [
  { name: 'temperature', label: 'Temperature', hint: `0 to ${MAX_TEMPERATURE}. Higher is more varied.` },
  { name: 'top_p', label: 'Top-p', hint: 'Up to 1. Lower keeps to the likeliest words.' },
  { name: 'max_tokens', label: 'Reply length', hint: 'The most tokens in a reply, thinking included.' },
] as const

const REASONING_LABELS = { off: 'Off', low: 'Low', medium: 'Medium', high: 'High' }
/** `Select` reserves the empty string for no selection. */
const INHERITED_OPTION = 'inherited'

interface ParameterFieldsProps {
  form: ParameterForm
  errors: ParameterErrors
  /** The roles that an empty field may inherit from. */
  inheritedRoles?: readonly Role[]
  onChange: (form: ParameterForm) => void
}

function describeInheritedValue(roles: readonly Role[], name: ParameterName): string {
  const values = roles.flatMap((role) =>
    role.parameters[name] === undefined ? [] : `${role.parameters[name]} (${role.name} role)`,
  )
  return values.join(', ') || 'Server default'
}

export function ParameterFields({ form, errors, inheritedRoles = [], onChange }: ParameterFieldsProps): ReactNode {
  const inheritedReasoning = describeInheritedValue(inheritedRoles, 'reasoning')
  return (
    <div className="grid grid-cols-2 gap-4">
      {NUMBER_FIELDS.map(({ name, label, hint }) => (
        <Field key={name} label={label} hint={hint} error={errors[name]}>
          <Input
            inputMode="decimal"
            className="text-ellipsis"
            placeholder={describeInheritedValue(inheritedRoles, name)}
            value={form[name]}
            onChange={(event) => onChange({ ...form, [name]: event.target.value })}
          />
        </Field>
      ))}
      <Field label="Thinking" hint="For models that can think before they answer.">
        <Select
          className={form.reasoning ? '' : 'text-faint'}
          value={form.reasoning || INHERITED_OPTION}
          options={[
            {
              value: INHERITED_OPTION,
              label: `${inheritedReasoning.charAt(0).toUpperCase()}${inheritedReasoning.slice(1)}`,
            },
            ...REASONING_LEVELS.map((level) => ({ value: level, label: REASONING_LABELS[level] })),
          ]}
          onChange={(value) => onChange({ ...form, reasoning: value === INHERITED_OPTION ? '' : value })}
        />
      </Field>
    </div>
  )
}
