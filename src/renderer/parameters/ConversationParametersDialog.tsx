import { type ReactNode, useState } from 'react'
import { getEnabledRoles } from '../../shared/routing/roles.ts'
import { type ConversationParameters, MAX_SYSTEM_PROMPT_LENGTH } from '../../shared/settings/generation-parameters.ts'
import { usePins } from '../state/composer.ts'
import { useSettings } from '../state/settings.ts'
import { Field, Textarea } from '../ui/index.ts'
import { SaveDialog } from '../ui/SaveDialog.tsx'
import { ParameterFields } from './ParameterFields.tsx'
import { parseParameterForm, toParameterForm } from './parameter-form.ts'

interface ConversationParametersDialogProps {
  parameters: ConversationParameters
  onSave: (parameters: ConversationParameters) => Promise<void>
  onClose: () => void
}

export function ConversationParametersDialog({
  parameters: savedParameters,
  onSave,
  onClose,
}: ConversationParametersDialogProps): ReactNode {
  const enabledRoles = getEnabledRoles(useSettings().roles)
  const pins = usePins()
  const pinnedRole = enabledRoles.find(({ name }) => name === pins.role)
  const [systemPrompt, setSystemPrompt] = useState(savedParameters.system_prompt ?? '')
  const [form, setForm] = useState(toParameterForm(savedParameters))
  const [wasSubmitted, setWasSubmitted] = useState(false)
  const { parameters, errors } = parseParameterForm(form)
  const trimmedPrompt = systemPrompt.trim()
  const promptError =
    trimmedPrompt.length > MAX_SYSTEM_PROMPT_LENGTH
      ? `Use at most ${MAX_SYSTEM_PROMPT_LENGTH.toLocaleString('en')} characters.`
      : null

  const saveForm = (): false | Promise<void> => {
    setWasSubmitted(true)
    if (!parameters || promptError) return false
    return onSave({ ...parameters, ...(trimmedPrompt && { system_prompt: trimmedPrompt }) })
  }

  return (
    <SaveDialog
      wide
      title="Conversation settings"
      description="For this conversation only. A field left empty follows the role that replies."
      onClose={onClose}
      onSave={saveForm}
      removeButton={
        Object.keys(savedParameters).length > 0 ? { buttonLabel: 'Reset', onClick: () => onSave({}) } : null
      }
    >
      <Field label="System prompt" hint="Every role gets it, in addition to its own." error={promptError}>
        <Textarea
          dir="auto"
          className="min-h-24"
          placeholder="Answer briefly, and use metric units."
          value={systemPrompt}
          onChange={(event) => setSystemPrompt(event.target.value)}
        />
      </Field>
      <ParameterFields
        form={form}
        errors={wasSubmitted ? errors : {}}
        inheritedRoles={pinnedRole ? [pinnedRole] : enabledRoles}
        onChange={setForm}
      />
    </SaveDialog>
  )
}
