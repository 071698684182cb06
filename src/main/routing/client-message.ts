import type { MessageContext } from '../classification/message-classifier.ts'
import { describeAttachments } from './attachment-excerpt.ts'

/** The start of a file or image section, as `buildUserContent` writes it. The name is a JSON string. */
const SECTION_START_PATTERN =
  /^(?:<file name="((?:[^"\\\n]|\\.){1,255})">\n|\[Attached image "((?:[^"\\\n]|\\.){1,255})"\])/
const FILE_END_TAG = '\n</file>'

/** Splits the user message of an external transcript into its leading attachments and the text that the user typed. */
export function parseClientMessage(content: string, hasWorkspace: boolean): { text: string; context: MessageContext } {
  const files: { name: string; readText: (() => Buffer) | null }[] = []
  let text = content
  for (let match = SECTION_START_PATTERN.exec(text); match; match = SECTION_START_PATTERN.exec(text)) {
    const [header, fileName, imageName = ''] = match
    if (fileName === undefined) {
      files.push({ name: imageName, readText: null })
      text = text.slice(header.length).trimStart()
      continue
    }
    const endIndex = text.indexOf(FILE_END_TAG, header.length)
    if (endIndex < 0) break
    const fileText = text.slice(header.length, endIndex)
    files.push({ name: fileName, readText: () => Buffer.from(fileText) })
    text = text.slice(endIndex + FILE_END_TAG.length).trimStart()
  }
  return { text, context: { attachments: describeAttachments(files), hasWorkspace } }
}
