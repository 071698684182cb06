import type { SetupProgress } from '../../shared/endpoints/model-setup.ts'

/** Moving-average window: long enough to smooth the rate, short enough to track a bandwidth change. */
const WINDOW_MS = 5000
const SAMPLE_INTERVAL_MS = 500

/** Returns a function that adds `speed` to one job's progress. Bytes downloaded before a resume are excluded. */
export function createSpeedEstimator(
  getTime: () => number = () => performance.now(),
): (progress: SetupProgress) => SetupProgress {
  let samples: { timestamp: number; completed: number }[] = []
  let previousStepKey = ''
  return (progress) => {
    const { completed = 0, total = 0 } = progress.bytes ?? {}
    const timestamp = getTime()
    const stepKey = `${progress.step} ${total}`
    if (stepKey !== previousStepKey) samples = []
    previousStepKey = stepKey
    if (completed === 0) return progress
    if (timestamp - (samples.at(-1)?.timestamp ?? -Infinity) >= SAMPLE_INTERVAL_MS)
      samples.push({ timestamp, completed })
    samples = samples.filter((sample) => timestamp - sample.timestamp <= WINDOW_MS)
    const [oldestSample] = samples
    if (!oldestSample || timestamp - oldestSample.timestamp < SAMPLE_INTERVAL_MS || completed <= oldestSample.completed)
      return progress
    const bytesPerSecond = ((completed - oldestSample.completed) * 1000) / (timestamp - oldestSample.timestamp)
    const secondsLeft = Math.max(1, Math.ceil((total - completed) / bytesPerSecond))
    return { ...progress, speed: { bytesPerSecond, secondsLeft } }
  }
}
