import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { headerNameSchema } from '../../shared/endpoints/endpoint-settings.ts'
import { Button, Collapsible, Field, formatCount, IconButton, Input } from '../ui/index.ts'

export interface HeaderRow {
  id: string
  name: string
  value: string
}

export function createHeaderRow(name = ''): HeaderRow {
  return { id: crypto.randomUUID(), name, value: '' }
}

export function getHeaderError({ name, value }: HeaderRow): string | undefined {
  return name || value ? headerNameSchema.safeParse(name).error?.issues[0]?.message : undefined
}

interface EndpointOptionsProps {
  ca: string
  headers: HeaderRow[]
  /** Names of the headers whose stored values are valid for the current address. */
  storedHeaderNames: string[]
  onCaChange: (ca: string) => void
  onHeadersChange: (headers: HeaderRow[]) => void
}

export function EndpointOptions({
  ca,
  headers,
  storedHeaderNames,
  onCaChange,
  onHeadersChange,
}: EndpointOptionsProps): ReactNode {
  const activeOptions = [
    ca && 'a private authority',
    headers.length > 0 && formatCount(headers.length, 'header'),
  ].filter(Boolean)
  return (
    <Collapsible summary={activeOptions.length > 0 ? `More options: ${activeOptions.join(', ')}` : 'More options'}>
      <div className="flex flex-col gap-3 text-ink">
        <Field
          label="Certificate authority"
          hint="For https with a private certificate: the path of the authority’s file."
        >
          <Input value={ca} placeholder="~/certs/lab-ca.pem" onChange={(event) => onCaChange(event.target.value)} />
        </Field>
        {headers.map((row, index) => {
          const updateHeader = (changes: Partial<HeaderRow>): void =>
            onHeadersChange(headers.with(index, { ...row, ...changes }))
          return (
            <div key={row.id} className="grid grid-cols-[1fr_1fr_auto] gap-3">
              <Field label={`Header ${index + 1}`} error={getHeaderError(row)}>
                <Input
                  value={row.name}
                  placeholder="X-Api-Key"
                  onChange={(event) => updateHeader({ name: event.target.value })}
                />
              </Field>
              <Field label={`Value ${index + 1}`}>
                <Input
                  type="password"
                  autoComplete="off"
                  value={row.value}
                  placeholder={storedHeaderNames.includes(row.name) ? 'Unchanged' : 'Kept like the key'}
                  onChange={(event) => updateHeader({ value: event.target.value })}
                />
              </Field>
              <IconButton
                icon={X}
                className="mt-7"
                label={`Remove header ${index + 1}`}
                onClick={() => onHeadersChange(headers.toSpliced(index, 1))}
              />
            </div>
          )
        })}
        <Button
          size="sm"
          icon={Plus}
          className="self-start"
          onClick={() => onHeadersChange([...headers, createHeaderRow()])}
        >
          Add a header
        </Button>
      </div>
    </Collapsible>
  )
}
