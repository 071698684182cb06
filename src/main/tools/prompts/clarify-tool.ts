import { z } from 'zod'
import { RECOMMENDED_TAG } from '../../../shared/chat/parse-answer.ts'
import type { ClarifyAnswer, ClarifyOutcome, ClarifyQuestion } from '../../../shared/chat/prompts.ts'
import type { ToolResult } from '../../../shared/chat/tools.ts'
import { defineTool } from '../define-tool.ts'
import type { Tool, ToolExecutionContext } from '../tool.ts'
import type { PromptQueue } from './prompt-queue.ts'

const MAX_CHOICES = 4
const MAX_LENGTH = 8000

const questionSchema = z.object({
  question: z.string().trim().min(1, 'must not be blank').max(MAX_LENGTH),
  choices: z
    .array(z.string().trim().max(MAX_LENGTH))
    .refine((choices) => choices.length === 0 || choices.some(Boolean), 'must not all be blank')
    .optional()
    .describe(`Up to ${MAX_CHOICES}, the best first. Leave out for an open question. "Other" is added for you.`),
  multi_select: z.boolean().optional().describe('Whether several choices may be picked.'),
})

const argumentsSchema = z.object({ questions: z.array(questionSchema).min(1).max(5) })

const NOTICES: Record<ClarifyOutcome, string | undefined> = {
  submitted: undefined,
  cancelled: "The questions were closed before all were answered. Don't ask them again.",
  timed_out: 'The user did not answer in time. Go on as you think best, and say what you assumed.',
  undelivered: 'Nobody is there to answer. Go on as you think best, and say what you assumed.',
}

/**
 * Parses a JSON-encoded string `value` and maps null to undefined: small models stringify arrays and booleans, and send
 * null for omitted fields.
 */
function parseEmbeddedJson(value: unknown): unknown {
  try {
    return (
      (typeof value === 'string' && /^\s*([[{]|true|false|null)/.test(value) ? JSON.parse(value) : value) ?? undefined
    )
  } catch {
    return value
  }
}

/** Normalizes a single question object or plain question strings to the `{ questions: [...] }` schema. */
function toQuestionBatch(args: Record<string, unknown>): unknown {
  const questions = [args.questions ?? ('question' in args ? args : [])].flat().map((item) => {
    const fields = (typeof item === 'string' ? { ...args, question: item } : (item ?? {})) as Record<string, unknown>
    return {
      question: fields.question,
      choices: parseEmbeddedJson(fields.choices ?? fields.options),
      multi_select: parseEmbeddedJson(fields.multi_select ?? fields.multiSelect),
    }
  })
  return { questions }
}

function toQuestion({ question, choices = [], multi_select }: z.output<typeof questionSchema>): ClarifyQuestion {
  const labels = new Set(choices.map((choice) => choice.replace(RECOMMENDED_TAG, '').trim()).filter(Boolean))
  const limitedChoices = [...labels].slice(0, MAX_CHOICES)
  return { question, choices: limitedChoices, multiSelect: multi_select === true && limitedChoices.length > 0 }
}

function toResponse({ question, choices }: ClarifyQuestion, answer: ClarifyAnswer | undefined): object {
  const status = answer === undefined ? 'unanswered' : answer === null ? 'skipped' : 'answered'
  return { question, choices_offered: choices, status, user_response: answer ?? null }
}

async function askQuestions(
  prompts: PromptQueue,
  questions: ClarifyQuestion[],
  context: ToolExecutionContext,
): Promise<ToolResult> {
  const { outcome, answers } = await prompts.askQuestions(questions, context)
  const responses = questions.map((question, index) => toResponse(question, answers[index]))
  return {
    content: JSON.stringify({ responses, outcome, notice: NOTICES[outcome] }),
    class: 'other',
    outcome: context.signal.aborted ? 'stopped' : outcome === 'undelivered' ? 'error' : 'ok',
  }
}

export function createClarifyTool(prompts: PromptQueue): Tool {
  return defineTool({
    name: 'clarify',
    description:
      'Ask the user up to 5 questions and wait for the answers. Use it when you need a decision or a fact that ' +
      'only they have. Not for permission to use a tool: they are asked for that anyway.',
    schema: z.preprocess(toQuestionBatch, argumentsSchema),
    class: 'other',
    readOnly: true,
    prepareCall: ({ questions }, context) => ({
      approval: null,
      run: () => askQuestions(prompts, questions.map(toQuestion), context),
    }),
  })
}
