import { RotateCcw } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Route } from '../../shared/routing/routes.ts'
import {
  Button,
  Card,
  FieldRow,
  formatCode,
  IconButton,
  Input,
  Select,
  Switch,
  useFieldControlProps,
} from '../ui/index.ts'
import { JudgePicker } from './JudgePicker.tsx'
import {
  formatFieldValue,
  isFieldChanged,
  isFieldRelevant,
  ROUTE_FIELDS,
  type RouteDraft,
  type RouteField,
} from './route-fields.ts'

interface RouteOptionsFormProps {
  type: Route['type']
  draft: RouteDraft
  validationErrors: Map<string, string>
  onChange: (draft: RouteDraft) => void
}

export function RouteOptionsForm({ type, draft, validationErrors, onChange }: RouteOptionsFormProps): ReactNode {
  const fields = ROUTE_FIELDS[type]
  if (fields.length === 0) return <p className="text-faint">This route has nothing to tune.</p>
  const defaults = Object.fromEntries(fields.map(({ key, defaultText }) => [key, defaultText]))
  const hasChanges = fields.some((field) => isFieldChanged(field, draft))
  return (
    <section aria-label="Tuning" className="flex flex-col gap-1.5">
      <div className="flex items-center justify-between">
        <h3 className="font-medium">Tuning</h3>
        <Button size="sm" variant="ghost" icon={RotateCcw} disabled={!hasChanges} onClick={() => onChange(defaults)}>
          Reset all
        </Button>
      </div>
      <Card>
        {fields
          .filter((field) => isFieldRelevant(field, draft) || validationErrors.has(field.key))
          .map((field) => {
            const { key, title, description, defaultText } = field
            const setFieldValue = (text: string): void => onChange({ ...draft, [key]: text })
            const hint = (
              <>
                {description}{' '}
                {defaultText && (
                  <span className="whitespace-nowrap">Default: {formatFieldValue(field, defaultText)}.</span>
                )}
              </>
            )
            return (
              <FieldRow key={key} label={title} hint={hint} error={validationErrors.get(key)}>
                <div className="flex shrink-0 items-center gap-1.5 *:scroll-mb-32">
                  <ResetFieldButton
                    field={field}
                    visible={isFieldChanged(field, draft)}
                    onReset={() => setFieldValue(defaultText)}
                  />
                  <FieldControl field={field} value={draft[key] ?? ''} onChange={setFieldValue} />
                </div>
              </FieldRow>
            )
          })}
      </Card>
    </section>
  )
}

/** The button unmounts when clicked, so it moves focus to the field's control. */
function ResetFieldButton({
  field,
  visible,
  onReset,
}: {
  field: RouteField
  visible: boolean
  onReset: () => void
}): ReactNode {
  const { id = '' } = useFieldControlProps()
  const handleReset = (): void => {
    onReset()
    document.getElementById(id)?.focus()
  }
  if (!visible) return <span className="w-6" />
  return <IconButton size="sm" icon={RotateCcw} label={`Reset ${field.title}`} onClick={handleReset} />
}

interface FieldControlProps {
  field: RouteField
  value: string
  onChange: (text: string) => void
}

function FieldControl({ field: { key, kind, choices, defaultText }, value, onChange }: FieldControlProps): ReactNode {
  if (key === 'judge') return <JudgePicker value={value} onChange={onChange} />
  if (kind === 'boolean') return <Switch checked={value === 'true'} onChange={(checked) => onChange(String(checked))} />
  if (choices) {
    const options = choices.map((choice) => ({ value: choice, label: formatCode(choice) }))
    return <Select className="w-40" value={value} options={options} onChange={onChange} />
  }
  return (
    <Input
      className={kind === 'number' ? 'w-24 text-right tabular-nums' : 'w-40 font-mono text-xs'}
      inputMode={kind === 'number' ? 'decimal' : 'text'}
      placeholder={defaultText}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  )
}
