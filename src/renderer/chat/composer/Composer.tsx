import clsx from 'clsx'
import { ArrowUp, Square } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from 'react'
import { clickAllowOnceButton } from '../../prompts/ApprovalCard.tsx'
import { matchesAccelerator } from '../../shell/accelerators.ts'
import {
  sendMessage,
  setDraft,
  updateConversationOptions,
  useDraft,
  usePins,
  useWorkspace,
} from '../../state/composer.ts'
import { pageScrollEmitter, useConversationView } from '../../state/conversation-view.ts'
import { callMain, withErrorToast } from '../../state/ipc.ts'
import { useNavigation } from '../../state/navigation.ts'
import { usePendingPrompts } from '../../state/prompts.ts'
import { useSettings } from '../../state/settings.ts'
import { focusComposer, IconButton, isSubmitKey } from '../../ui/index.ts'
import { AttachButton } from '../attachments/AttachButton.tsx'
import { AttachmentList } from '../attachments/AttachmentList.tsx'
import { handleFilePaste, useFileDrop } from '../attachments/paste-and-drop.ts'
import { useDraftAttachments } from '../attachments/use-draft-attachments.ts'
import { editLastMessage } from '../timeline/message-edits.ts'
import { ClassifierStatusIndicator } from './ClassifierStatusIndicator.tsx'
import { CommandSuggestionList } from './CommandSuggestionList.tsx'
import { ContextMeter } from './ContextMeter.tsx'
import { getCommandSuggestions } from './command-suggestions.ts'
import { MessageQueue } from './MessageQueue.tsx'
import { ParametersButton } from './ParametersButton.tsx'
import { RolePicker } from './RolePicker.tsx'
import { ALLOW_ONCE_ACCELERATOR, getSubmitAction } from './submit-action.ts'
import { TierPicker } from './TierPicker.tsx'
import { useGlobalComposerKeys } from './use-global-composer-keys.ts'
import { useModelPreload } from './use-model-preload.ts'
import { WorkspacePicker } from './WorkspacePicker.tsx'

export function Composer({ conversationId }: { conversationId: string | null }): ReactNode {
  const draft = useDraft(conversationId)
  const pins = usePins()
  const workspace = useWorkspace()
  const runningConversationId = useConversationView((view) => (view?.stage ? view.conversation.id : null))
  const stopTurn =
    runningConversationId === null
      ? null
      : () => void withErrorToast(callMain('turn.stop', { conversationId: runningConversationId }))
  const prompt = usePendingPrompts((prompts) => prompts.find((candidate) => candidate.conversation === conversationId))
  const draftAttachments = useDraftAttachments(conversationId)
  const { files } = draftAttachments
  const submitAction = getSubmitAction(draft, stopTurn !== null, prompt, files.length > 0)
  const canSubmit = (draft.trim() !== '' || files.length > 0) && !draftAttachments.isReading
  const suggestionListId = useId()
  const [suggestionsDismissed, setSuggestionsDismissed] = useState(false)
  const suggestions = getCommandSuggestions(suggestionsDismissed ? '' : draft, useSettings().roles)
  const [selectionOffset, setSelectionOffset] = useState(0)
  const activeIndex = ((selectionOffset % suggestions.length) + suggestions.length) % suggestions.length
  const activeSuggestion = suggestions[activeIndex]

  useModelPreload(conversationId, stopTurn ? '' : draft, pins)
  useGlobalComposerKeys(stopTurn)

  // Focus the composer on every navigation update, including a repeated "New conversation".
  useEffect(() => useNavigation.subscribe(focusComposer), [])

  const updateDraft = (text: string): void => {
    setDraft(conversationId, text)
    setSelectionOffset(0)
    setSuggestionsDismissed(false)
  }
  const attachFiles = (newFiles: File[]): void => {
    void draftAttachments.add(newFiles)
    focusComposer()
  }
  const isDraggingOver = useFileDrop(attachFiles)
  const handleSubmit = (): void => {
    if (!canSubmit) return
    updateDraft('')
    if (submitAction.isCommand || files.length === 0) void withErrorToast(sendMessage(conversationId, draft))
    else void draftAttachments.hideAttachmentsDuringSend(withErrorToast(sendMessage(conversationId, draft, files)))
    focusComposer()
  }
  const updateOptions = (change: Parameters<typeof updateConversationOptions>[1]): void => {
    void updateConversationOptions(conversationId, change)
    focusComposer()
  }
  const handleKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    if (event.nativeEvent.isComposing) return
    const textarea = event.currentTarget
    // Ignore auto-repeat of an Enter press that activated a button or accepted a suggestion.
    if (event.repeat && isSubmitKey(event)) return void event.preventDefault()
    if (activeSuggestion && event.key === 'ArrowDown') setSelectionOffset(selectionOffset + 1)
    else if (activeSuggestion && event.key === 'ArrowUp') setSelectionOffset(selectionOffset - 1)
    else if (activeSuggestion && event.key === 'Escape') setSuggestionsDismissed(true)
    else if (activeSuggestion && (isSubmitKey(event) || (event.key === 'Tab' && !event.shiftKey)))
      updateDraft(activeSuggestion.text)
    else if (draft === '' && !canSubmit && matchesAccelerator(event.nativeEvent, ALLOW_ONCE_ACCELERATOR))
      clickAllowOnceButton()
    else if (isSubmitKey(event)) handleSubmit()
    else if (event.key === 'ArrowUp' && draft === '' && !stopTurn) editLastMessage()
    else if (event.key.startsWith('Page') && textarea.scrollHeight <= textarea.clientHeight)
      pageScrollEmitter.emit(event.key === 'PageUp' ? -1 : 1)
    else return
    event.preventDefault()
  }

  return (
    <div className="mx-auto w-full max-w-196 shrink-0 @max-md/chat:px-2 px-5 @max-md/chat:pb-2 pb-4">
      <MessageQueue />
      <div
        className={clsx(
          'relative rounded-xl border bg-raised shadow-card transition-colors',
          isDraggingOver ? 'border-accent border-dashed' : 'border-edge has-[textarea:focus]:border-faint/55',
        )}
      >
        {activeSuggestion && (
          <CommandSuggestionList
            id={suggestionListId}
            suggestions={suggestions}
            activeIndex={activeIndex}
            onSelect={updateDraft}
          />
        )}
        <AttachmentList
          files={files}
          onRemove={(file) => {
            void draftAttachments.remove(file)
            focusComposer()
          }}
          className="max-h-[min(10rem,18vh)] overflow-y-auto px-2.5 pt-2.5"
        />
        <textarea
          // biome-ignore lint/a11y/noAutofocus: the composer is the primary input of this page
          autoFocus
          dir="auto"
          aria-label="Message"
          data-handles-escape={activeSuggestion && true}
          aria-controls={activeSuggestion && suggestionListId}
          aria-activedescendant={activeSuggestion && `${suggestionListId}-${activeIndex}`}
          placeholder={submitAction.placeholder}
          value={draft}
          onChange={(event) => updateDraft(event.target.value)}
          onKeyDown={handleKeyDown}
          onPaste={(event) => handleFilePaste(event, attachFiles)}
          className="field-sizing-content block max-h-[40vh] [@media(height<40rem)]:max-h-[25vh] min-h-12 w-full resize-none px-3.5 pt-3 pb-1 text-base outline-none placeholder:truncate"
        />
        <p aria-live="polite" className="px-3.5 text-faint text-xs">
          {isDraggingOver
            ? 'Drop to attach.'
            : draftAttachments.isReading
              ? 'Reading the files…'
              : submitAction.helpText}
        </p>
        <div className="@container flex flex-wrap items-center justify-end gap-1 p-2">
          <AttachButton onFilesSelected={attachFiles} />
          <WorkspacePicker workspace={workspace} onChange={(next) => updateOptions({ workspace: next })} />
          <RolePicker pins={pins} onChange={(next) => updateOptions({ pins: next })} />
          <TierPicker pins={pins} onChange={(next) => updateOptions({ pins: next })} />
          <ParametersButton key={conversationId} conversationId={conversationId} />
          <div className="flex min-w-0 flex-1 justify-end not-empty:px-1">
            <ClassifierStatusIndicator />
          </div>
          <ContextMeter />
          {stopTurn && (
            <IconButton
              icon={Square}
              label="Stop"
              shortcut="Esc"
              variant="secondary"
              className="*:size-2.5 *:fill-current"
              onClick={stopTurn}
            />
          )}
          <IconButton
            icon={ArrowUp}
            label={submitAction.buttonLabel}
            shortcut="Enter"
            variant="primary"
            disabled={!canSubmit}
            onClick={handleSubmit}
          />
        </div>
      </div>
    </div>
  )
}
