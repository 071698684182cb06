import { FolderOpen } from 'lucide-react'
import type { ReactNode } from 'react'
import { DataSettings } from '../data/DataSettings.tsx'
import { PrivacySettings } from '../privacy/PrivacySettings.tsx'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { editSettings, useSettings, useSettingsState } from '../state/settings.ts'
import { Button, Card, FieldRow, Page, Section, SegmentedControl, Switch } from '../ui/index.ts'
import { NumberSetting } from './NumberSetting.tsx'

const THEME_OPTIONS = [
  { value: 'system', label: 'System' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
]

export function SettingsPage(): ReactNode {
  const { appearance, agent } = useSettings()
  const path = useSettingsState((state) => state?.path)
  return (
    <Page title="Settings">
      <Section title="Appearance">
        <Card>
          <FieldRow label="Theme" hint="Follow the system, or keep one.">
            <SegmentedControl
              label="Theme"
              value={appearance.theme}
              options={THEME_OPTIONS}
              onChange={(value) => editSettings({ path: ['appearance', 'theme'], value })}
            />
          </FieldRow>
          <FieldRow label="Follow replies" hint="Scroll along as a reply is written, while you are at the bottom.">
            <Switch
              checked={appearance.follow_replies}
              onChange={(value) => editSettings({ path: ['appearance', 'follow_replies'], value })}
            />
          </FieldRow>
        </Card>
      </Section>
      <PrivacySettings />
      <Section title="Agent">
        <Card>
          <NumberSetting
            label="Step limit"
            hint="The most model calls that one run may make."
            path={['agent', 'max_steps']}
            value={agent.max_steps}
            min={1}
          />
          <NumberSetting
            label="Time to answer a question"
            hint="In seconds. After that the run goes on without your answer. With 0 it waits for as long as you take."
            path={['agent', 'clarify_timeout']}
            value={Math.max(0, agent.clarify_timeout)}
            min={0}
          />
        </Card>
      </Section>
      <DataSettings />
      <Section
        title="Settings file"
        description="Every setting is in one file. Edit it by hand and it applies when you save."
      >
        <Card>
          <FieldRow label="Location" hint={<span className="font-mono">{path}</span>}>
            <Button size="sm" icon={FolderOpen} onClick={() => withErrorToast(callMain('settings.reveal'))}>
              Show file
            </Button>
          </FieldRow>
        </Card>
      </Section>
    </Page>
  )
}
