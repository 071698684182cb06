/** Fields that hold message text, which is scanned without its key. */
const TEXT_FIELDS = new Set(['content', 'text', 'arguments', 'output', 'thinking', 'instructions', 'system', 'input'])
/** Longer than any base64-encoded API key or password. */
const MIN_IMAGE_DATA_LENGTH = 512
const IMAGE_DATA_URL = /^data:image\/[\w.+-]{1,20};base64,/
const NOT_BASE64 = /[^A-Za-z0-9+/=]/

function isImageData(key: string, text: string): boolean {
  if (text.length < MIN_IMAGE_DATA_LENGTH) return false
  const prefixLength = IMAGE_DATA_URL.exec(text)?.[0].length ?? 0
  return (prefixLength > 0 || key === 'data') && !NOT_BASE64.test(text.slice(prefixLength))
}

/** Extracts all text from `root`, including keys and numbers but not image data, and counts its keys at any depth. */
export function extractJsonTexts(name: string, root: unknown): { texts: string[]; keyCount: number } {
  const texts: string[] = []
  let metadataText = `${name}\n`
  let keyCount = 0
  function visitValue(key: string, value: unknown): void {
    if (Array.isArray(value)) for (const child of value) visitValue(key, child)
    else if (typeof value === 'object' && value !== null) {
      for (const [childKey, child] of Object.entries(value)) {
        keyCount++
        metadataText += `${childKey}\n`
        visitValue(childKey, child)
      }
    } else if (typeof value === 'string' && isImageData(key, value)) return
    else if (typeof value === 'string' && TEXT_FIELDS.has(key)) texts.push(value)
    // Emit both `"key": value` and the value on its own line: password detectors need the key, and user patterns may be
    // line-anchored.
    else metadataText += `"${key.slice(-64)}": ${typeof value === 'string' ? `"${value}"` : value}\n${value}\n`
  }
  visitValue(name, root)
  return { texts: [...texts, metadataText], keyCount }
}
