/** One simple command in a shell command line. */
export interface ShellSegment {
  words: string[]
  /** Whether stdout is redirected to a file. */
  redirectsToFile: boolean
  /** The control operator that follows the command; empty for the last command. */
  nextOperator: string
}

/** Well above the token count of a typical command line. A quoted string or here-document counts as one token. */
const MAX_TOKENS = 4096
const TOKEN_PATTERN =
  /([ \t\r]+|\\\n)|(&>>?|\d?>>?[&|]?|<<<|<<-?|<&?)|(&&|\|\||\|&|\$\(|[\n;|&()`])|\\[\s\S]?|[^\s'"\\;|&()<>`$]+|[\s\S]/y
const FILE_REDIRECT_PATTERN = /^[&1]?>>?\|?$/

function findClosingQuote(line: string, openIndex: number): number {
  const quote = line[openIndex]
  let index = openIndex + 1
  while (index < line.length && line[index] !== quote) index += quote === '"' && line[index] === '\\' ? 2 : 1
  return index
}

/** Returns the index after the first line that equals `delimiter`, or `line.length` if there is none. */
function findHeredocEnd(line: string, fromIndex: number, delimiter: string): number {
  let start = fromIndex
  for (let end = line.indexOf('\n', start); end >= 0; end = line.indexOf('\n', start)) {
    if (line.slice(start, end).trim() === delimiter) return end + 1
    start = end + 1
  }
  return line.length
}

/** Splits `line` into simple commands, removing quotes, comments, redirections and here-documents. */
export function parseShellSegments(line: string): ShellSegment[] {
  const segments: ShellSegment[] = []
  let segment: ShellSegment = { words: [], redirectsToFile: false, nextOperator: '' }
  let word: string | null = null
  let redirect = ''
  let delimiters: string[] = []

  const flushWord = (): void => {
    if (word === null) return
    if (redirect === '') segment.words.push(word)
    else if (redirect === '<<' || redirect === '<<-') delimiters.push(word)
    else if (FILE_REDIRECT_PATTERN.test(redirect) && !word.startsWith('/dev/')) segment.redirectsToFile = true
    word = null
    redirect = ''
  }
  const flushSegment = (nextOperator: string): void => {
    flushWord()
    if (segment.words.length > 0 || segment.redirectsToFile) segments.push({ ...segment, nextOperator })
    segment = { words: [], redirectsToFile: false, nextOperator: '' }
  }

  for (let index = 0, tokenCount = 0; index < line.length && tokenCount < MAX_TOKENS; tokenCount++) {
    if (line[index] === '"' || line[index] === "'") {
      const closeIndex = findClosingQuote(line, index)
      word = (word ?? '') + line.slice(index + 1, closeIndex)
      index = closeIndex + 1
      continue
    }
    if (line[index] === '#' && word === null) {
      index = line.indexOf('\n', index)
      if (index < 0) break
    }
    TOKEN_PATTERN.lastIndex = index
    const [token, space, redirectOperator, operator] = TOKEN_PATTERN.exec(line) as RegExpExecArray
    index += token.length
    if (operator) flushSegment(operator)
    else if (space || redirectOperator) flushWord()
    else word = (word ?? '') + (token.startsWith('\\') ? token.slice(1) : token)
    if (redirectOperator) redirect = redirectOperator
    if (operator === '\n') {
      for (const delimiter of delimiters) index = findHeredocEnd(line, index, delimiter)
      delimiters = []
    }
  }
  flushSegment('')
  return segments
}
