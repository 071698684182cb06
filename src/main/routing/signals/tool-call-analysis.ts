import { analyzeCommand, type CommandAnalysis } from './command-analysis.ts'
import type { ResultSignal, ToolEvent } from './types.ts'
import { createWordSet } from './word-set.ts'

/** The operation that a tool call requests, derived without its result. */
export interface ToolCallAnalysis {
  class: ResultSignal['class']
  /** Null if the tool executes no command. */
  command: CommandAnalysis | null
  /**
   * Key for detecting repeated calls. For a shell tool it is the command line, excluding description and timeout
   * arguments.
   */
  identity: string
}

// Tool names are lowercased and stripped of punctuation, so `ReadFile` matches `read_file`.
const TOOL_NAMES_BY_CLASS = [
  ['write', createWordSet('write createfile newfile writefile writetofile savefile')],
  [
    'edit',
    createWordSet(`edit multiedit notebookedit strreplace applypatch patch editfile replace replaceinfile applydiff
      searchreplace insert replacestringinfile deletefile movefile`),
  ],
  [
    'read',
    createWordSet(`read view readfile readtextfile readmanyfiles notebookread viewimage open searchfiles searchfile searchdir
      findfile filesearch grepsearch grepfiles codebasesearch searchfilecontent glob grep find ls listdir listfiles
      listdirectory`),
  ],
  ['plan', createWordSet('todowrite todoread todo updateplan todolist writetodos think tasktracker exitplanmode')],
] as const
const WEB_TOOLS = createWordSet('webfetch websearch fetch')
const EDITOR_TOOLS = createWordSet('strreplaceeditor strreplacebasededittool texteditor fileeditor')
const SHELL_TOOLS =
  createWordSet(`bash shell shellcommand localshell localshellcall terminal execcommand exec powershell
  executebash executecommand runcommand runshellcommand runterminalcmd runterminalcommand runinterminal containerexec`)
/** Tools that execute code or poll a running process, and have no shell command to parse. */
const CODE_EXECUTION_TOOLS = createWordSet(
  'executeipythoncell ipython python runpython runcode executecode bashoutput writestdin',
)
const TEST_TOOL_PATTERN = /^(?:run|execute)?(?:unit)?(?:tests?|specs?|pytest|vitest|jest)$/

/** Parses `json` as an object. Returns an empty object for invalid JSON. */
export function parseJsonFields(json: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(json))
  } catch {
    return {}
  }
}

function extractCommandLine(json: string): string {
  const { command, cmd, input } = parseJsonFields(json)
  for (const value of [command, cmd, input, Object(command).text]) {
    if (typeof value === 'string') return value
    if (Array.isArray(value) && value.every((word) => typeof word === 'string'))
      return value.map((word) => `"${word.replace(/["\\]/g, '\\$&')}"`).join(' ')
  }
  return ''
}

function createOpaqueCommand(runsTests: boolean): CommandAnalysis {
  return {
    class: 'other',
    executesProgram: true,
    runsTests,
    isExitCodeReliable: true,
    isPredicate: false,
    programs: [],
  }
}

function normalizeToolName(name: string): string {
  // MCP clients prefix the server name: `mcp__files__read_file`, `files.read_file`.
  const baseName =
    name
      .slice(-200)
      .split(/__|[./:]/)
      .at(-1) ?? ''
  return baseName.toLowerCase().replace(/[^a-z]/g, '')
}

/** Returns whether the tool `toolName` runs commands or accesses files, which implies a workspace. */
export function isWorkspaceTool(toolName: string): boolean {
  const name = normalizeToolName(toolName)
  return (
    SHELL_TOOLS.has(name) ||
    EDITOR_TOOLS.has(name) ||
    TOOL_NAMES_BY_CLASS.some(([toolClass, names]) => toolClass !== 'plan' && names.has(name))
  )
}

export function analyzeToolCall(event: ToolEvent): ToolCallAnalysis {
  const name = normalizeToolName(event.name)
  const declaredClass = event.declared?.class ?? 'other'
  const identity = event.arguments
  if (declaredClass !== 'other' && declaredClass !== 'shell') return { class: declaredClass, command: null, identity }
  if (declaredClass === 'shell' || SHELL_TOOLS.has(name)) {
    const commandLine = extractCommandLine(event.arguments)
    const command = commandLine.trim() === '' ? createOpaqueCommand(false) : analyzeCommand(commandLine)
    return { class: command.class, command, identity: commandLine || identity }
  }
  if (CODE_EXECUTION_TOOLS.has(name) || TEST_TOOL_PATTERN.test(name))
    return { class: 'other', command: createOpaqueCommand(TEST_TOOL_PATTERN.test(name)), identity }
  if (WEB_TOOLS.has(name)) return { class: 'read', command: null, identity }
  if (EDITOR_TOOLS.has(name)) {
    const { command } = parseJsonFields(event.arguments)
    return { class: command === 'view' ? 'read' : command === 'create' ? 'write' : 'edit', command: null, identity }
  }
  return { class: TOOL_NAMES_BY_CLASS.find(([, names]) => names.has(name))?.[0] ?? 'other', command: null, identity }
}
