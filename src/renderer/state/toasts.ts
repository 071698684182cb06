import { create } from 'zustand'

interface Toast {
  id: string
  text: string
  isError?: boolean
  action?: { label: string; onClick: () => void }
}

export const useToasts = create<Toast[]>(() => [])

/** Returns the toast id. Replaces any visible toast with the same `text`. */
export function showToast(text: string, options: Omit<Toast, 'id' | 'text'> = {}): string {
  const id = crypto.randomUUID()
  const otherToasts = useToasts.getState().filter((toast) => toast.text !== text)
  useToasts.setState([...otherToasts, { id, text, ...options }], true)
  return id
}

export function dismissToast(id: string): void {
  useToasts.setState((toasts) => toasts.filter((toast) => toast.id !== id), true)
}
