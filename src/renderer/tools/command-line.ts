import type { McpServerSettings } from '../../shared/chat/mcp.ts'

/** Joins `command` and `args` with spaces, quoting any that are empty or contain whitespace or quotes. */
export function formatCommandLine({ command = '', args }: McpServerSettings): string {
  const quoteArgument = (argument: string): string => (argument.includes('"') ? `'${argument}'` : `"${argument}"`)
  return [command, ...args]
    .map((argument) => (/^[^\s"']+$/.test(argument) ? argument : quoteArgument(argument)))
    .join(' ')
}
