import { create } from 'zustand'
import type { SpeedTestResult } from '../../shared/endpoints/endpoint-state.ts'
import type { ModelId } from '../../shared/endpoints/models.ts'
import { callMain, withErrorToast } from '../state/ipc.ts'
import { formatDuration, formatNumber } from '../ui/index.ts'

/** Module-level store, so that results persist when the page unmounts. */
export const useSpeedResults = create<Record<ModelId, SpeedTestResult | 'running' | undefined>>(() => ({}))

export async function startSpeedTest(model: ModelId): Promise<void> {
  useSpeedResults.setState({ [model]: 'running' })
  useSpeedResults.setState({ [model]: await withErrorToast(callMain('endpoints.runSpeedTest', { model })) })
}

export function describeSpeed(speed: SpeedTestResult | 'running'): string {
  if (speed === 'running') return 'Testing its speed…'
  const firstTokenText = `First token in ${formatDuration(speed.firstTokenMs)}`
  return speed.tokensPerSecond === null
    ? firstTokenText
    : `${firstTokenText}, then ${formatNumber(speed.tokensPerSecond)} tokens/s`
}
