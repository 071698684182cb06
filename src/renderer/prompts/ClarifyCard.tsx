import { MessageCircleQuestionMark, Timer, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { getRowDigits } from '../../shared/chat/parse-answer.ts'
import { type ClarifyPrompt, getCurrentQuestion, isRecommendedChoice } from '../../shared/chat/prompts.ts'
import { callMain } from '../state/ipc.ts'
import { setPromptDraft, submitPromptResponse, usePromptDraft } from '../state/prompts.ts'
import { Badge, Button, formatDuration, IconButton, Input, isSubmitKey, useCurrentTime } from '../ui/index.ts'
import { PromptCard, PromptOption } from './PromptCard.tsx'

/** Whether the previous question was answered with its choices only, so that the user is selecting and not typing. */
function followsSelectedChoice({ questions, answers }: ClarifyPrompt): boolean {
  const previousChoices = questions[answers.length - 1]?.choices ?? []
  return [answers.at(-1)].flat().every((answer) => typeof answer === 'string' && previousChoices.includes(answer))
}

export function ClarifyCard({ prompt, queuePosition }: { prompt: ClarifyPrompt; queuePosition: ReactNode }): ReactNode {
  const { id, questions, answers, expiresAt } = prompt
  const activeQuestion = getCurrentQuestion(prompt)
  const { choices, multiSelect } = activeQuestion
  const draft = usePromptDraft(prompt)
  const { selectedIndexes } = draft
  const showsTextInput = draft.text !== null || prompt.other || choices.length === 0
  const text = draft.text ?? ''
  const canSubmit = text.trim() !== '' || selectedIndexes.length > 0

  const submitAnswer = (selectedIndexes: number[], text: string): void =>
    void submitPromptResponse(callMain('prompts.answer', { id, questionIndex: answers.length, selectedIndexes, text }))
  const selectChoice = (index: number): void => {
    if (!multiSelect) submitAnswer([index], '')
    else if (selectedIndexes.includes(index))
      setPromptDraft(prompt, { selectedIndexes: selectedIndexes.filter((selectedIndex) => selectedIndex !== index) })
    else setPromptDraft(prompt, { selectedIndexes: [...selectedIndexes, index].toSorted() })
  }

  return (
    <PromptCard
      label="Question from the model"
      icon={MessageCircleQuestionMark}
      title={activeQuestion.question}
      canTakeFocus={choices.length > 0 && followsSelectedChoice(prompt)}
      metadata={
        <>
          {questions.length > 1 && <span>{`Question ${answers.length + 1} of ${questions.length}`}</span>}
          {queuePosition}
          {expiresAt !== null && <Countdown expiresAt={expiresAt} />}
        </>
      }
    >
      {choices.length > 0 && (
        <div className="flex flex-col gap-0.5">
          {choices.map((choice, index) => (
            <PromptOption
              key={choice}
              shortcutDigits={getRowDigits(choices, index)}
              aria-pressed={multiSelect ? selectedIndexes.includes(index) : undefined}
              onClick={() => selectChoice(index)}
            >
              {choice} {isRecommendedChoice(activeQuestion, index) && <Badge tone="accent">Recommended</Badge>}
            </PromptOption>
          ))}
          <PromptOption
            shortcutDigits={getRowDigits(choices, choices.length)}
            aria-expanded={showsTextInput}
            onClick={() => setPromptDraft(prompt, { text })}
          >
            Other…
          </PromptOption>
        </div>
      )}
      {showsTextInput && (
        <Input
          autoFocus={choices.length > 0 && draft.text !== null}
          dir="auto"
          aria-label="Your answer"
          placeholder="Your answer"
          className="shrink-0"
          value={text}
          onChange={(event) => setPromptDraft(prompt, { text: event.target.value })}
          onKeyDown={(event) => isSubmitKey(event) && canSubmit && submitAnswer(selectedIndexes, text)}
        />
      )}
      <div className="flex items-center gap-1.5 pl-1.5">
        <p className="min-w-0 flex-1 text-faint text-xs">{multiSelect && 'Pick as many as apply.'}</p>
        <Button size="sm" variant="ghost" onClick={() => submitAnswer([], '')}>
          Skip
        </Button>
        {(showsTextInput || multiSelect) && (
          <Button size="sm" variant="primary" disabled={!canSubmit} onClick={() => submitAnswer(selectedIndexes, text)}>
            Answer
          </Button>
        )}
        <IconButton
          size="sm"
          icon={X}
          label="Dismiss"
          onClick={() => submitPromptResponse(callMain('prompts.dismiss', { id }))}
        />
      </div>
    </PromptCard>
  )
}

function Countdown({ expiresAt }: { expiresAt: number }): ReactNode {
  const remainingSeconds = Math.max(1, Math.ceil((expiresAt - useCurrentTime()) / 1000))
  return (
    <span role="timer" className={`flex items-center gap-1 ${remainingSeconds <= 30 ? 'text-warning' : ''}`}>
      <Timer />
      {formatDuration(remainingSeconds * 1000)} left
    </span>
  )
}
