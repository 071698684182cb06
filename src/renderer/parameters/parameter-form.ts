import { type GenerationParameters, generationParametersSchema } from '../../shared/settings/generation-parameters.ts'

export type ParameterName = keyof GenerationParameters

/** The text of each field. An empty field is inherited. */
export type ParameterForm = Record<ParameterName, string>

export type ParameterErrors = Partial<Record<ParameterName, string>>

export function toParameterForm({ temperature, top_p, max_tokens, reasoning }: GenerationParameters): ParameterForm {
  return {
    temperature: String(temperature ?? ''),
    top_p: String(top_p ?? ''),
    max_tokens: String(max_tokens ?? ''),
    reasoning: reasoning ?? '',
  }
}

/** Accepts a decimal comma, and group separators in `max_tokens`. Returns `text` itself if it is not a number. */
function parseFieldValue(name: string, text: string): number | string {
  const normalizedText = text.normalize('NFKC')
  const value = Number(
    name === 'max_tokens' ? normalizedText.replaceAll(/[,. ](?=\d{3}\b)/g, '') : normalizedText.replace(',', '.'),
  )
  return Number.isFinite(value) ? value : text
}

/** `parameters` is null if any field is invalid. */
export function parseParameterForm(form: ParameterForm): {
  parameters: GenerationParameters | null
  errors: ParameterErrors
} {
  const entries = Object.entries(form)
    .filter(([, text]) => text.trim() !== '')
    .map(([name, text]) => [name, parseFieldValue(name, text.trim())])
  const { data, error } = generationParametersSchema.safeParse(Object.fromEntries(entries))
  const errorEntries = (error?.issues ?? []).map(({ path, message }) => [
    path[0],
    `${message.charAt(0).toUpperCase()}${message.slice(1)}.`,
  ])
  return { parameters: data ?? null, errors: Object.fromEntries(errorEntries) }
}
