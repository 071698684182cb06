/** Wraps `text` in a Markdown code fence longer than any backtick run that it contains. */
export function formatCodeBlock(text: string, language = ''): string {
  const longestRunLength = (text.match(/`+/g) ?? []).reduce((maxLength, run) => Math.max(maxLength, run.length), 2)
  const fence = '`'.repeat(longestRunLength + 1)
  return `${fence}${language.replace(/[^\w+#-]/g, '')}\n${text.replace(/\n$/, '')}\n${fence}`
}
