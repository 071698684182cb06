import { type ReactNode, useState } from 'react'
import type { Zone } from '../../shared/endpoints/models.ts'
import { validatePattern } from '../../shared/privacy/patterns.ts'
import { editSettings, useSettings } from '../state/settings.ts'
import { Card, Field, FieldRow, Section, SegmentedControl, Textarea } from '../ui/index.ts'

const ZONE_OPTIONS: { value: Zone; label: string }[] = [
  { value: 'device', label: 'Device' },
  { value: 'campus', label: 'Campus' },
  { value: 'cloud', label: 'Anywhere' },
]

export function PrivacySettings(): ReactNode {
  const { max_zone: maxZone, patterns } = useSettings().privacy
  return (
    <Section title="Privacy" description="Text is screened for secrets and personal data before any model reads it.">
      <Card>
        <FieldRow label="How far private text may go" hint="A change applies to existing conversations too.">
          <SegmentedControl
            label="How far private text may go"
            value={maxZone}
            options={ZONE_OPTIONS}
            onChange={(value) => editSettings({ path: ['privacy', 'max_zone'], value })}
          />
        </FieldRow>
        <PatternsField patterns={patterns} />
      </Card>
    </Section>
  )
}

/** Saves the patterns on blur if every line is valid. */
function PatternsField({ patterns }: { patterns: string[] }): ReactNode {
  const [draft, setDraft] = useState<string | null>(null)
  const lines = draft?.split('\n').map((line) => line.trim()) ?? []
  const validationErrors = lines.map((line) => line && validatePattern(line))
  const invalidIndex = validationErrors.findIndex(Boolean)
  const savePatterns = async (): Promise<void> => {
    if (draft === null || invalidIndex >= 0) return
    if (await editSettings({ path: ['privacy', 'patterns'], value: lines.filter(Boolean) })) setDraft(null)
  }
  return (
    <Field
      label="Your own patterns"
      hint="One word or regular expression a line. Case is ignored."
      error={invalidIndex >= 0 ? `Not saved. Line ${invalidIndex + 1}: ${validationErrors[invalidIndex]}` : null}
      className="px-4 py-3"
    >
      <Textarea
        spellCheck={false}
        className="font-mono"
        placeholder={'Project Falcon\nMRN-\\d{6}'}
        value={draft ?? patterns.join('\n')}
        onChange={(event) => setDraft(event.target.value)}
        onBlur={savePatterns}
      />
    </Field>
  )
}
