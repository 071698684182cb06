/** Splits `list` on whitespace into a set. */
export function createWordSet(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/))
}
