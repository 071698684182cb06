import { parseShellSegments, type ShellSegment } from './shell-parser.ts'
import type { ResultSignal } from './types.ts'
import { createWordSet } from './word-set.ts'

/** The result of statically analyzing a shell command line. */
export interface CommandAnalysis {
  class: ResultSignal['class']
  /**
   * Whether it executes a program whose output can report a failure. If false, the output is data, such as file
   * content.
   */
  executesProgram: boolean
  runsTests: boolean
  /** Whether exit code 0 implies that every command succeeded: no pipe, `;` or `||` masks a failure. */
  isExitCodeReliable: boolean
  /** Whether exit code 1 can be a negative result rather than an error, as with `grep` or `diff`. */
  isPredicate: boolean
  programs: string[]
}

type CommandEffect = 'write' | 'edit' | 'read' | 'none' | 'run'

const KEYWORDS = createWordSet(
  'if then elif else while until do ! { time env sudo nohup exec xargs timeout nice stdbuf',
)
const SHELLS = createWordSet('sh bash zsh dash')
const NO_EFFECT_PROGRAMS =
  createWordSet(`cd pushd popd export set unset source . echo printf true : sleep for done fi esac } read
  clear wait chmod tee`)
const PREDICATE_PROGRAMS = createWordSet(
  'grep egrep fgrep zgrep rg ag ack diff cmp test [ [[ which type command pgrep lsof findstr',
)
const READ_PROGRAMS =
  createWordSet(`cat bat nl head tail less more ls dir tree find fd wc stat file du df ps pwd jq yq sed awk cut
  sort uniq tr column comm tac od xxd hexdump strings zcat readlink realpath basename dirname printenv whoami uname date
  md5sum sha256sum shasum man journalctl dmesg get-content get-childitem select-string`)
const WRITE_PROGRAMS = createWordSet('cp mkdir touch install ln')
const EDIT_PROGRAMS = createWordSet('mv rm rmdir patch apply_patch applypatch')
const GIT_READ_SUBCOMMANDS =
  createWordSet(`status diff log show show-ref rev-parse rev-list ls-files ls-remote ls-tree grep blame
  merge-base check-ignore tag branch remote config describe reflog shortlog cat-file`)
const GIT_EDIT_SUBCOMMANDS = createWordSet('apply am restore mv rm')
const GIT_NO_EFFECT_SUBCOMMANDS = createWordSet('add commit')
const FORMATTER_PATTERN =
  /(?:^| )(?:gofmt -w|cargo fmt|black|ruff format|ruff check .*--fix|(?:prettier|biome) .*--write)(?: |$)/
const TEST_RUNNER_PATTERN =
  /\b(?:pytest|py\.test|unittest|vitest|jest|mocha|rspec|phpunit|ctest|tox|nextest|runtests|(?:bun|deno|cargo|go|npm|pnpm|yarn|make|mvn|gradlew?|dotnet|swift|mix|playwright|django|manage\.py)(?: run)? test)\b|\bbin\/test\b|\bnode --test\b/
const SCRIPT_WRITE_PATTERN = /write_text\(|writelines\(|(?<!std(?:out|err))\.write\(|(?:write|append)File(?:Sync)?\(/
const ASSIGNMENT_PATTERN = /^\w{1,100}=/
/** Long enough to include a command's program name and flags. */
const MAX_PREFIX_CHARS = 300

/**
 * Strips system `bin` directories from `word`. Other paths are preserved, so `bin/test` differs from the shell's
 * `test`.
 */
function normalizeProgramName(word: string): string {
  return word
    .slice(0, MAX_PREFIX_CHARS)
    .replace(/^\/(?:usr\/(?:local\/)?|opt\/homebrew\/)?s?bin\//, '')
    .toLowerCase()
}

/** Removes the keywords, wrapper commands with their flags, and variable assignments that precede the program name. */
function stripCommandWrappers(segment: ShellSegment): ShellSegment {
  const programIndex = segment.words.findIndex(
    (word, index) =>
      !KEYWORDS.has(word) && !ASSIGNMENT_PATTERN.test(word) && !(index > 0 && /^(?:-|\d|\{\}$)/.test(word)),
  )
  if (programIndex >= 0) return { ...segment, words: segment.words.slice(programIndex) }
  return { ...segment, words: [segment.words[0] === 'env' ? 'printenv' : ':'] }
}

/** Splits `line` into commands, and expands `bash -c` scripts into their inner commands. */
function parseCommands(line: string): ShellSegment[] {
  return parseShellSegments(line)
    .map(stripCommandWrappers)
    .flatMap((segment) => {
      const [program = '', flag = '', script] = segment.words
      if (!SHELLS.has(normalizeProgramName(program)) || !/^-[a-z]{0,3}c$/.test(flag) || script === undefined)
        return [segment]
      return parseShellSegments(script).map((inner) =>
        stripCommandWrappers({ ...inner, nextOperator: inner.nextOperator || segment.nextOperator }),
      )
    })
}

function getGitSubcommand(words: string[]): string {
  return words.find((word, index) => index > 0 && !word.startsWith('-') && !/^-c$/i.test(words[index - 1] ?? '')) ?? ''
}

function getCommandPrefix(segment: ShellSegment): string {
  return segment.words
    .slice(0, 20)
    .map((word) => word.slice(0, MAX_PREFIX_CHARS))
    .join(' ')
    .slice(0, MAX_PREFIX_CHARS)
}

function getCommandEffect(segment: ShellSegment): CommandEffect {
  const { words, redirectsToFile } = segment
  const program = normalizeProgramName(words[0] ?? '')
  const subcommand = program === 'git' ? getGitSubcommand(words) : ''
  const inPlace = words.some((word) => /^(?:-[Enprs0]{0,4}i|--in-place)/.test(word))
  if (WRITE_PROGRAMS.has(program)) return 'write'
  if (EDIT_PROGRAMS.has(program) || GIT_EDIT_SUBCOMMANDS.has(subcommand)) return 'edit'
  if (subcommand === 'checkout' && words.some((word) => word === '--' || /\.[a-z]{0,4}$/.test(word))) return 'edit'
  if (inPlace && ['sed', 'perl', 'awk', 'gawk'].includes(program)) return 'edit'
  if (READ_PROGRAMS.has(program) || PREDICATE_PROGRAMS.has(program) || GIT_READ_SUBCOMMANDS.has(subcommand))
    return redirectsToFile ? 'write' : 'read'
  if (NO_EFFECT_PROGRAMS.has(program) || GIT_NO_EFFECT_SUBCOMMANDS.has(subcommand))
    return redirectsToFile ? 'write' : 'none'
  const prefix = getCommandPrefix(segment)
  return FORMATTER_PATTERN.test(prefix) && !/--check| install /.test(prefix) ? 'edit' : 'run'
}

function isTestRun(segment: ShellSegment): boolean {
  const prefix = getCommandPrefix({ ...segment, words: segment.words.slice(0, 4) })
  return TEST_RUNNER_PATTERN.test(prefix) && !/ (?:install|uninstall|add|i|show|-c|--version)(?: |$)/.test(prefix)
}

function isPredicateCommand({ words }: ShellSegment): boolean {
  const program = normalizeProgramName(words[0] ?? '')
  return (
    PREDICATE_PROGRAMS.has(program) ||
    (program === 'git' && ['grep', 'diff', 'check-ignore', 'config'].includes(getGitSubcommand(words)))
  )
}

export function analyzeCommand(line: string): CommandAnalysis {
  const segments = parseCommands(line)
  const programs = segments.map(({ words }) => normalizeProgramName(words[0] ?? ''))
  const effects = segments.map(getCommandEffect)
  const executedSegments = segments.filter((_, index) => effects[index] === 'run')
  const executesProgram = executedSegments.length > 0
  const scriptWrites =
    programs.some((name) => /(?:^|\/)(?:python|node)[\d.]*$/.test(name)) && SCRIPT_WRITE_PATTERN.test(line)
  // `tee` counts as a write only if no program is executed: `npm test | tee log` only logs, while `echo x | tee file`
  // creates a file.
  const writes = effects.includes('write') || scriptWrites || (!executesProgram && programs.includes('tee'))
  const reads = !executesProgram && effects.includes('read')
  const lastSegment = segments.at(-1)
  return {
    class: writes ? 'write' : effects.includes('edit') ? 'edit' : reads ? 'read' : 'other',
    executesProgram,
    runsTests: executedSegments.some((segment) => isTestRun(segment)),
    isExitCodeReliable: segments
      .slice(Math.max(0, effects.indexOf('run')))
      .every((segment) => segment.nextOperator === '&&' || (segment === lastSegment && segment.nextOperator !== '&')),
    isPredicate: executesProgram
      ? lastSegment !== undefined && isPredicateCommand(lastSegment)
      : segments.some(isPredicateCommand),
    programs,
  }
}
