/**
 * The text color class of each tone, including one per tier. Fills and borders derive from it through `currentColor`.
 */
export const TONE_CLASSES = {
  neutral: 'text-soft',
  accent: 'text-accent',
  efficient: 'text-efficient',
  capable: 'text-capable',
  success: 'text-success',
  warning: 'text-warning',
  danger: 'text-danger',
}
export type Tone = keyof typeof TONE_CLASSES
