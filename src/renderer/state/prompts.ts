import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'
import type { Prompt } from '../../shared/chat/prompts.ts'
import { callMain, withErrorToast } from './ipc.ts'
import { openConversation } from './navigation.ts'
import { createSyncedStore } from './synced-store.ts'
import { showToast } from './toasts.ts'

/** Sorted oldest first. */
export const usePendingPrompts = create<Prompt[]>(() => [])

createSyncedStore('prompts', callMain('prompts.list')).subscribe((prompts) =>
  usePendingPrompts.setState(prompts ?? [], true),
)
window.turnout.on('openConversation', openConversation)

/** Awaits `request`, and shows a toast if it resolves to false because the prompt is no longer pending. */
export async function submitPromptResponse(request: Promise<boolean>): Promise<void> {
  if ((await withErrorToast(request)) === false) showToast('That was already answered, or is no longer being asked.')
}

interface PromptDraft {
  selectedIndexes: number[]
  /** Null until the user opens the text input. */
  text: string | null
}

const EMPTY_DRAFT: PromptDraft = { selectedIndexes: [], text: null }

/** Unsubmitted answers, persisted in `sessionStorage` because pending prompts survive navigation and reloads. */
const useDrafts = create(
  persist<Record<string, PromptDraft>>(() => ({}), {
    name: 'prompt-drafts',
    storage: createJSONStorage(() => sessionStorage),
  }),
)

usePendingPrompts.subscribe((prompts) => {
  const activeKeys = new Set(prompts.map(getPromptKey))
  useDrafts.setState(
    (drafts) => Object.fromEntries(Object.entries(drafts).filter(([key]) => activeKeys.has(key))),
    true,
  )
})

/** Returns a key that is unique per prompt and, for a `clarify` prompt, per question. */
export function getPromptKey(prompt: Prompt): string {
  return prompt.kind === 'clarify' ? `${prompt.id}/${prompt.answers.length}` : prompt.id
}

export function usePromptDraft(prompt: Prompt): PromptDraft {
  return useDrafts((drafts) => drafts[getPromptKey(prompt)] ?? EMPTY_DRAFT)
}

export function setPromptDraft(prompt: Prompt, changes: Partial<PromptDraft>): void {
  const key = getPromptKey(prompt)
  useDrafts.setState((drafts) => ({ [key]: { ...(drafts[key] ?? EMPTY_DRAFT), ...changes } }))
}
