/** Returns `preferredName` truncated to 60 characters, with a numeric suffix if it is in `existingNames`. */
export function generateUniqueName(preferredName: string, existingNames: string[]): string {
  const baseName = [...preferredName].slice(0, 60).join('')
  let name = baseName
  for (let suffix = 2; existingNames.includes(name); suffix++) name = `${baseName}-${suffix}`
  return name
}
