import type { SetupJob } from '../../shared/endpoints/model-setup.ts'
import { useEndpointRegistry } from '../state/endpoint-registry.ts'
import { callMain } from '../state/ipc.ts'
import { openPage, useNavigation } from '../state/navigation.ts'
import { createSyncedStore } from '../state/synced-store.ts'
import { showToast } from '../state/toasts.ts'

export const useSetup = createSyncedStore('setup', callMain('setup.get'))

export function isJobActive({ status }: SetupJob): boolean {
  return status === 'waiting' || status === 'running'
}

// Show a toast when a job completes or fails while `JobList` is not displayed.
useSetup.subscribe((state, previousState) => {
  const hasModel = Object.values(useEndpointRegistry.getState()?.tiers ?? {}).flat().length > 0
  if (!hasModel || useNavigation.getState().page === 'models') return
  for (const job of state?.jobs ?? []) {
    if (
      isJobActive(job) ||
      job.status === 'paused' ||
      !previousState?.jobs.some((previousJob) => previousJob.id === job.id && isJobActive(previousJob))
    )
      continue
    if (job.error) showToast(job.error, { isError: true, action: { label: 'Show', onClick: () => openPage('models') } })
    else showToast(`${job.title} is ready.`)
  }
})
