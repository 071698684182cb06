import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'

/** A `details` element that mounts `children` only while open. */
export function Collapsible({ summary, children }: { summary: ReactNode; children: ReactNode }): ReactNode {
  const [isOpen, setIsOpen] = useState(false)
  return (
    <details onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary className="flex w-fit cursor-default items-center gap-1.5 rounded text-faint text-xs hover:text-ink">
        {summary}
        <ChevronRight className={isOpen ? 'size-3 rotate-90' : 'size-3'} />
      </summary>
      {isOpen && <div className="mt-2 ml-1.5 border-l pl-3.5 text-soft">{children}</div>}
    </details>
  )
}
