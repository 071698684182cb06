import { useEffect, useState } from 'react'
import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { ConversationParameters } from '../../shared/settings/generation-parameters.ts'
import { callMain, withErrorToast } from './ipc.ts'

/** The parameters of the new conversation, before it is created. */
const useDraftParameters = create(persist<ConversationParameters>(() => ({}), { name: 'draft-parameters' }))

export async function copyDraftParameters(conversationId: string): Promise<void> {
  const parameters = useDraftParameters.getState()
  if (Object.keys(parameters).length > 0) await callMain('parameters.set', { conversationId, parameters })
}

export function clearDraftParameters(): void {
  useDraftParameters.setState({}, true)
}

interface ConversationParametersState {
  /** Null until loaded. */
  parameters: ConversationParameters | null
  saveParameters(parameters: ConversationParameters): Promise<void>
}

/** A null `conversationId` selects the new conversation. */
export function useConversationParameters(conversationId: string | null): ConversationParametersState {
  const draftParameters = useDraftParameters()
  const [stored, setStored] = useState<{ conversationId: string; parameters: ConversationParameters }>()
  useEffect(() => {
    if (conversationId === null) return
    let isCurrent = true
    void withErrorToast(callMain('parameters.get', { conversationId })).then((parameters) => {
      if (isCurrent && parameters) setStored({ conversationId, parameters })
    })
    return () => {
      isCurrent = false
    }
  }, [conversationId])

  if (conversationId === null) {
    return {
      parameters: draftParameters,
      saveParameters: async (parameters) => void useDraftParameters.setState(parameters, true),
    }
  }
  return {
    parameters: stored?.conversationId === conversationId ? stored.parameters : null,
    async saveParameters(parameters): Promise<void> {
      await callMain('parameters.set', { conversationId, parameters })
      setStored({ conversationId, parameters })
    },
  }
}
