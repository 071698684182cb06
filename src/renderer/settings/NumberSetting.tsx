import { type ReactNode, useState } from 'react'
import { editSettings } from '../state/settings.ts'
import { FieldRow, Input, isCancelKey, isSubmitKey } from '../ui/index.ts'

interface NumberSettingProps {
  label: string
  hint: string
  path: string[]
  value: number
  min: number
}

/** Integer input that saves its value to the setting at `path` on Enter or blur. */
export function NumberSetting({ label, hint, path, value, min }: NumberSettingProps): ReactNode {
  const [inputText, setInputText] = useState<string | null>(null)
  const isValid =
    inputText === null || (inputText !== '' && Number.isSafeInteger(Number(inputText)) && Number(inputText) >= min)
  const saveValue = async (): Promise<void> => {
    if (inputText !== null && isValid && (await editSettings({ path, value: Number(inputText) }))) setInputText(null)
  }
  return (
    <FieldRow label={label} hint={hint} error={isValid ? null : `Use a whole number, ${min} or more.`}>
      <Input
        type="number"
        min={min}
        className="w-24 tabular-nums"
        value={inputText ?? value}
        onChange={(event) => setInputText(event.target.value)}
        onBlur={saveValue}
        onKeyDown={(event) => {
          if (isSubmitKey(event)) void saveValue()
          else if (isCancelKey(event)) setInputText(null)
        }}
      />
    </FieldRow>
  )
}
