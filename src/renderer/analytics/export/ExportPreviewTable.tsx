import type { ReactNode } from 'react'
import { describeOmissions, type ExportPreview } from '../../../shared/labels/label-export.ts'
import { formatCount, formatNumber, Spinner } from '../../ui/index.ts'
import { ScrollArea } from '../../ui/ScrollArea.tsx'

/** Columns displayed first, because they are more informative than the id columns. */
const LEADING_COLUMNS = ['prompt', 'at', 'role', 'route', 'tier', 'model', 'outcome']

export function ExportPreviewTable({ preview }: { preview: ExportPreview | null }): ReactNode {
  if (!preview) {
    return (
      <p role="status" className="flex h-48 items-center justify-center gap-2 text-faint">
        <Spinner /> Reading labels…
      </p>
    )
  }
  const { rowCount, matchingCount, columns, sample } = preview
  const orderedColumns = [...new Set([...LEADING_COLUMNS.filter((name) => columns.includes(name)), ...columns])]
  return (
    <div className="flex min-h-48 flex-col gap-2">
      <div role="status">
        <p className="font-medium">
          {formatCount(rowCount, 'label')} <span className="font-normal text-faint">· {columns.length} columns</span>
        </p>
        {rowCount < matchingCount && (
          <p className="text-soft text-xs">
            Leaves out {formatNumber(matchingCount - rowCount)} of {formatNumber(matchingCount)}:{' '}
            {describeOmissions(preview).join(', ')}.
          </p>
        )}
      </div>
      {sample.length === 0 ? (
        <p className="grid flex-1 place-items-center rounded-lg border text-faint">The file will have no rows.</p>
      ) : (
        <ScrollArea className="rounded-lg border">
          <table aria-label="First rows" className="whitespace-nowrap text-left font-mono text-xs">
            <thead className="bg-wash text-soft">
              <tr>
                {orderedColumns.map((name) => (
                  <th key={name} className="px-2.5 py-1 font-medium">
                    {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {sample.map((row) => (
                <tr key={String(row[0])} className="border-t">
                  {orderedColumns.map((name) => (
                    <td key={name} className="max-w-56 truncate px-2.5 py-1">
                      {String(row[columns.indexOf(name)] ?? '')}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </ScrollArea>
      )}
    </div>
  )
}
