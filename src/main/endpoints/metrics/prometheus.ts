/** Parses Prometheus exposition `text` and returns the values of each metric in `metricNames`, one per label set. */
export function parsePrometheusSamples(text: string, metricNames: ReadonlySet<string>): Map<string, number[]> {
  const samples = new Map<string, number[]>()
  for (const line of text.split('\n')) {
    const name = line.match(/^\s*([^\s{]+)/)?.[1]
    if (!name || !metricNames.has(name)) continue
    // Label values may contain `}`, so use the last `}` on the line as the end of the label set.
    const valueText = line.slice(Math.max(line.lastIndexOf('}') + 1, line.indexOf(name) + name.length))
    const value = Number(valueText.match(/\S+/)?.[0])
    if (Number.isFinite(value)) samples.getOrInsert(name, []).push(value)
  }
  return samples
}
