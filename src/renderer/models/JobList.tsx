import clsx from 'clsx'
import { type LucideIcon, Pause, Play, RotateCw, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SetupJob } from '../../shared/endpoints/model-setup.ts'
import { formatProgress } from '../../shared/util/format.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { Badge, Button, Card, formatCode, IconButton, Progress } from '../ui/index.ts'
import { useSetup } from './setup-state.ts'

const RETRY_ACTIONS: Partial<Record<SetupJob['status'], [label: string, icon?: LucideIcon]>> = {
  paused: ['Resume', Play],
  needs_confirmation: ['Get it anyway'],
  failed: ['Try again', RotateCw],
}

function JobRow({ job }: { job: SetupJob }): ReactNode {
  const { id, title, tier, status, error } = job
  const { bytes } = job.progress
  const [retryLabel, icon] = RETRY_ACTIONS[status] ?? []
  return (
    <div className="flex flex-col gap-1.5 py-2.5 pr-2.5 pl-4">
      <div className="flex items-center gap-2">
        <span className="truncate font-medium" title={title}>
          {title}
        </span>
        {tier && <Badge tone={tier}>{formatCode(tier)}</Badge>}
        <span className="ml-auto shrink-0 text-faint text-xs tabular-nums">
          {!error && formatProgress(job.progress)}
        </span>
        {retryLabel ? (
          <Button size="sm" icon={icon} onClick={() => withErrorToast(callMain('setup.retry', { id }))}>
            {retryLabel}
          </Button>
        ) : (
          <IconButton
            icon={Pause}
            size="sm"
            label={`Pause ${title}`}
            onClick={() => withErrorToast(callMain('setup.pause', { id }))}
          />
        )}
        <IconButton
          icon={X}
          size="sm"
          label={`${status === 'failed' ? 'Dismiss' : 'Cancel'} ${title}`}
          onClick={() => withErrorToast(callMain('setup.remove', { id }))}
        />
      </div>
      {status === 'running' && (
        <Progress className="mr-1.5 mb-1" label={title} value={bytes ? bytes.completed / bytes.total : null} />
      )}
      {error && (
        <p
          role="alert"
          className={clsx(
            'wrap-anywhere whitespace-pre-line',
            status === 'needs_confirmation' ? 'text-warning' : 'text-danger',
          )}
        >
          {error}
        </p>
      )}
    </div>
  )
}

/** Lists the install and download jobs whose status is not `done`. Renders nothing if there are none. */
export function JobList(): ReactNode {
  const jobs = useSetup()?.jobs.filter(({ status }) => status !== 'done') ?? []
  if (jobs.length === 0) return null
  return (
    <Card role="group" aria-label="Downloads">
      {jobs.map((job) => (
        <JobRow key={job.id} job={job} />
      ))}
    </Card>
  )
}
