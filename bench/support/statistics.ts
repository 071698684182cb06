export function computePercentile(values: readonly number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(fraction * values.length) - 1] ?? Number.NaN
}

export function computePercentage<Item>(items: readonly Item[], isMatch: (item: Item) => boolean): number {
  return Number(((100 * items.filter(isMatch).length) / items.length).toFixed(1))
}

/** Prints one row of metrics per `source`, plus an aggregate row. */
export function printMetricsBySource<Item extends { source?: string }>(
  items: readonly Item[],
  computeMetrics: (group: readonly Item[]) => Record<string, number>,
): void {
  const groups = [...Map.groupBy(items, (item) => item.source ?? 'no source'), ['all', items] as const]
  console.table(
    Object.fromEntries(groups.map(([name, group]) => [name, { rows: group.length, ...computeMetrics(group) }])),
  )
}
