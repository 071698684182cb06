import type { Message, UserMessage } from '../../shared/chat/conversation.ts'
import { estimateTokens } from '../llm/token-estimates.ts'
import { truncateText } from '../util/text.ts'
import { getTurnEnding } from './turn-endings.ts'

const FILES_HEADING = 'Files in that part:'
const QUOTES_HEADING =
  'From the user’s earlier messages, oldest first. Standing instructions still apply; the requests are not new:'
/** Fraction of the record's tokens that file names may use. */
const FILES_RATIO = 0.6
/** A longer message is quoted in part. */
const MAX_QUOTE_LENGTH = 400
const FILE_NAME = /(?<![\w./\\:@-])[\w./\\-]{0,200}[\w-]{2}\.[a-z][a-z0-9]{0,7}(?![\w(@]|\.\w)/g
const SENTENCE_BOUNDARY = /(?<=[.!?])\s+|(?<=[。！？])|\n+/

function createCuePattern(words: string, substrings: string): RegExp {
  return new RegExp(`(?<!\\p{L})(?:${words})(?!\\p{L})|${substrings}`, 'iu')
}

/**
 * Wording of a standing instruction, strongest first. It only orders the quotes when they do not all fit; the model's
 * notes do not depend on it.
 */
const INSTRUCTION_CUES = [
  createCuePattern(
    'from now|from here|going forward|always|never|(?:whole|entire|this|the) (?:chat|conversation|session)|remember|' +
      '(?:every|all) (?:your )?(?:answer|reply|replie|response)s?|ab jetzt|ab sofort|immer|niemals|ganzen chat|' +
      'désormais|à partir de|toujours|jamais|a partir de|siempre|nunca|sempre|d.ora in poi|всегда|никогда|отныне|' +
      'selalu|luôn|her zaman|zawsze|altijd',
    '从现在|從現在|以后|始终|一直|总是|记住|整个对话|今後|これから|常に|必ず|앞으로|항상|이제부터|دائم|من الآن|हमेशा|अब से',
  ),
  createCuePattern(
    'only|don.t|do not|must|avoid|prefer|we use|i use|call me|my name|(?:answer|reply|respond|write) in|nur|bitte|' +
      'antworte|uniquement|seulement|réponds|solo|sólo|responde|apenas|rispondi|только|отвечай',
    '只用|不要|请用|我们用|だけ|のみ|ないで|로만|하지 마|فقط|केवल',
  ),
]

interface Quote {
  text: string
  /** Lower values are retained first. */
  priority: number
}

/** Returns the leading `items` whose texts fit in `maxTokens`, skipping any that does not fit. */
function takeWithinTokens<Item>(items: Iterable<Item>, getText: (item: Item) => string, maxTokens: number): Set<Item> {
  const selectedItems = new Set<Item>()
  let remainingTokens = maxTokens
  for (const item of items) {
    const tokenCount = estimateTokens(getText(item)) + 1
    if (tokenCount > remainingTokens) continue
    remainingTokens -= tokenCount
    selectedItems.add(item)
  }
  return selectedItems
}

/** Returns attachment names, then the paths of tool calls, then the file names in the user's text. Newest first. */
function listFileNames(messages: readonly Message[]): Set<string> {
  const newestFirst = messages.toReversed()
  const userMessages = newestFirst.filter((message) => message.kind === 'user')
  return new Set([
    ...userMessages.flatMap(({ attachments = [] }) => attachments.map(({ name }) => name)),
    ...newestFirst.flatMap((message) => {
      if (message.kind !== 'tool') return []
      return typeof message.args?.path === 'string' ? message.args.path : (message.result?.path ?? [])
    }),
    ...userMessages.flatMap(({ text }) => text.match(FILE_NAME) ?? []),
  ])
}

function createQuote(text: string): Quote {
  const cueIndex = INSTRUCTION_CUES.findIndex((pattern) => pattern.test(text))
  return { text: truncateText(text, MAX_QUOTE_LENGTH), priority: cueIndex < 0 ? INSTRUCTION_CUES.length : cueIndex }
}

function extractQuotes({ text }: UserMessage): Quote[] {
  if (text.length <= MAX_QUOTE_LENGTH) return text.trim() ? [createQuote(text)] : []
  const sentences = text.split(SENTENCE_BOUNDARY).filter((sentence) => sentence.trim() !== '')
  // Instructions usually precede or follow pasted text, so its inner sentences need a cue and rank after the others.
  return sentences.map(createQuote).flatMap((quote, index) => {
    if (index === 0 || index === sentences.length - 1) return quote
    return quote.priority < INSTRUCTION_CUES.length ? { ...quote, priority: quote.priority + 1.5 } : []
  })
}

function listQuotes(messages: readonly Message[]): Quote[] {
  const quotes = new Map<string, Quote>()
  for (const turnMessages of Map.groupBy(messages, ({ turn }) => turn).values()) {
    const isStopped = getTurnEnding(turnMessages.at(-1) as Message) === 'stopped'
    for (const quote of turnMessages.filter((message) => message.kind === 'user').flatMap(extractQuotes)) {
      const text = `- ${JSON.stringify(quote.text)}${isStopped ? ' (the user stopped this turn)' : ''}`
      quotes.delete(text)
      quotes.set(text, { ...quote, text })
    }
  }
  return [...quotes.values()]
}

/**
 * Lists the file names and quotes the user's text in `messages`, within about `maxTokens`. It is built from the
 * original messages without a model, so it survives repeated compactions and a failed summary call. A quote for
 * which `hasSensitiveData` is true is omitted, unless it is worded as an instruction.
 */
export function buildSummaryRecord(
  messages: readonly Message[],
  maxTokens: number,
  hasSensitiveData: (text: string) => boolean,
): string {
  const sentMessages = messages.filter(
    (message) => message.kind !== 'summary' && !(message.kind === 'user' && message.refused),
  )
  const fileNames = [...takeWithinTokens(listFileNames(sentMessages), (name) => name, maxTokens * FILES_RATIO)]
  const filesSection = fileNames.length > 0 ? `${FILES_HEADING} ${fileNames.join(', ')}` : ''
  const quotes = listQuotes(sentMessages)
  const selectedQuotes = takeWithinTokens(
    quotes.toSorted((a, b) => a.priority - b.priority),
    ({ text }) => text,
    maxTokens - estimateTokens(filesSection),
  )
  const lines = quotes
    .filter((quote) => selectedQuotes.has(quote))
    .filter(({ text, priority }) => priority < INSTRUCTION_CUES.length || !hasSensitiveData(text))
    .map(({ text }) => text)
  return [filesSection, lines.length > 0 && [QUOTES_HEADING, ...lines].join('\n')].filter(Boolean).join('\n\n')
}

/** Returns `summaryText` without the result of `buildSummaryRecord`. */
export function removeSummaryRecord(summaryText: string): string {
  return summaryText.split(`\n\n${FILES_HEADING}`)[0]?.split(`\n\n${QUOTES_HEADING}`)[0] ?? ''
}
