import type { ReactNode } from 'react'
import type { ToolMessage } from '../../../shared/chat/conversation.ts'
import { DiffView } from '../../prompts/DiffView.tsx'
import { CopyButton } from '../../ui/index.ts'
import { getToolArguments } from './tool-call-display.ts'

const TEXT_CLASSES = 'wrap-anywhere whitespace-pre-wrap font-mono text-xs leading-4.5'

/** Tool arguments and output are untrusted, so they are never rendered as Markdown. */
export function ToolCallDetails({ tool }: { tool: ToolMessage }): ReactNode {
  const { result, text } = tool
  const args = getToolArguments(tool)
  return (
    <div className="mt-0.5 mr-2 mb-2 ml-3.5 flex flex-col gap-2 border-l pl-3.75">
      <DetailsSection title={tool.args ? 'Arguments' : 'Arguments asked for'}>
        {args ? (
          <dl className={`grid grid-cols-[fit-content(30%)_1fr] gap-x-3 gap-y-0.5 ${TEXT_CLASSES}`}>
            {Object.entries(args).map(([name, value]) => (
              <div key={name} className="contents">
                <dt className="text-faint">{name}</dt>
                <dd>{typeof value === 'string' ? value : JSON.stringify(value, null, 2)}</dd>
              </div>
            ))}
          </dl>
        ) : (
          <pre className={TEXT_CLASSES}>{tool.call.arguments}</pre>
        )}
      </DetailsSection>
      {result?.diff && <DiffView diff={result.diff} />}
      {text && (
        <DetailsSection
          title={result?.truncated ? 'Output, cut to fit' : 'Output'}
          action={<CopyButton text={text} label="Copy output" />}
        >
          <pre className={TEXT_CLASSES}>{text}</pre>
        </DetailsSection>
      )}
      {result?.images?.map(({ mediaType, base64 }, index) => (
        <img
          // biome-ignore lint/suspicious/noArrayIndexKey: a tool result is immutable
          key={index}
          alt={`Result ${index + 1} of ${tool.call.name}`}
          src={`data:${mediaType};base64,${base64}`}
          className="max-h-80 max-w-full self-start rounded-lg border"
        />
      ))}
    </div>
  )
}

function DetailsSection({
  title,
  action,
  children,
}: {
  title: string
  action?: ReactNode
  children: ReactNode
}): ReactNode {
  return (
    <section aria-label={title} className="rounded-lg border bg-wash">
      <div className="flex h-7 items-center justify-between pr-0.5 pl-2.5 text-faint text-xs">
        {title}
        {action}
      </div>
      <div className="max-h-64 overflow-y-auto px-2.5 pb-2 -outline-offset-2">{children}</div>
    </section>
  )
}
