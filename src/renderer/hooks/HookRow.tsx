import { ShieldOff } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  type HookFileState,
  type HookSources,
  type HookStatus,
  type HookTiming,
  SIDE_QUESTION_CAPABILITY,
} from '../../shared/chat/hooks.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { editSettings, useSettings } from '../state/settings.ts'
import {
  Badge,
  Button,
  Callout,
  Collapsible,
  formatCount,
  formatDuration,
  IconButton,
  Switch,
  type Tone,
} from '../ui/index.ts'
import { TrustDialog } from './TrustDialog.tsx'

const STATUS_BADGES: Record<HookStatus, [Tone, string]> = {
  loading: ['neutral', 'Loading'],
  active: ['success', 'Active'],
  off: ['neutral', 'Off'],
  untrusted: ['warning', 'Not trusted'],
  stale: ['warning', 'Earlier version'],
  blocking: ['danger', 'Blocking tools'],
}

export function HookRow({ file }: { file: HookFileState }): ReactNode {
  const { id, name, status, needsTrust, errorMessage, lastFailure, timings, output } = file
  const settings = useSettings().hooks.files[id]
  const [sourcesToReview, setSourcesToReview] = useState<HookSources>()
  const updateHookSetting = (key: string, value?: unknown): Promise<boolean> =>
    editSettings({ path: ['hooks', 'files', id, key], value })
  const [tone, label] = STATUS_BADGES[status]
  return (
    <article aria-label={name} className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center gap-2.5">
        <h3 className="truncate font-medium">{name}</h3>
        <Badge tone={tone}>{label}</Badge>
        <span className="flex-1" />
        {needsTrust && (
          <Button
            size="sm"
            onClick={() => withErrorToast(callMain('hooks.getSources', { id })).then(setSourcesToReview)}
          >
            Review and trust
          </Button>
        )}
        {settings?.trusted && (
          <IconButton icon={ShieldOff} label={`Stop trusting ${name}`} onClick={() => updateHookSetting('trusted')} />
        )}
        <Switch
          label={`Use ${name}`}
          checked={settings?.enabled ?? true}
          onChange={(checked) => updateHookSetting('enabled', checked)}
        />
      </div>
      {errorMessage && (
        <Callout
          tone={status === 'blocking' ? 'danger' : 'warning'}
          title={
            status === 'blocking'
              ? 'No tool runs until this file loads or is turned off'
              : 'The last good version is still running'
          }
          action={
            !needsTrust && (
              <Button size="sm" onClick={() => withErrorToast(callMain('hooks.retry', { id }))}>
                Try again
              </Button>
            )
          }
        >
          Not loaded: {errorMessage}
        </Callout>
      )}
      {timings.map((timing) => (
        <HookTimingRow key={timing.kind} {...timing} />
      ))}
      {timings.some(({ kind }) => kind === 'post_llm_call') && (
        <div className="flex items-center justify-between gap-3 text-soft text-xs">
          May ask the session’s model one side question after each turn
          <Switch
            label={`Let ${name} ask side questions`}
            checked={settings?.capabilities.includes(SIDE_QUESTION_CAPABILITY) ?? false}
            onChange={(checked) => updateHookSetting('capabilities', checked ? [SIDE_QUESTION_CAPABILITY] : undefined)}
          />
        </div>
      )}
      {lastFailure && <p className="wrap-anywhere line-clamp-4 text-danger text-xs">Last failure: {lastFailure}</p>}
      {output && (
        <Collapsible summary="Output">
          <pre className="wrap-anywhere whitespace-pre-wrap font-mono text-xs">{output}</pre>
        </Collapsible>
      )}
      {sourcesToReview && (
        <TrustDialog file={file} sources={sourcesToReview} onClose={() => setSourcesToReview(undefined)} />
      )}
    </article>
  )
}

function HookTimingRow({ kind, callCount, failureCount, totalMs, maxMs }: HookTiming): ReactNode {
  const metricTexts = [
    formatCount(callCount, 'call'),
    failureCount > 0 && `${failureCount} failed`,
    `${formatDuration(totalMs / callCount)} on average`,
    `${formatDuration(maxMs)} at most`,
  ]
  return (
    <p className="flex justify-between gap-3 text-faint text-xs tabular-nums">
      <code className="font-mono text-soft">{kind}</code>
      {callCount === 0 ? 'Not called yet' : metricTexts.filter(Boolean).join(' · ')}
    </p>
  )
}
